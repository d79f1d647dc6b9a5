package dev.throttlelab.run.trial;

import dev.throttlelab.api.load.PairedLoad;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.plan.Load;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/** One side's link to the other side of a gate's pair. */
final class PairSide implements Partner {
    private static final Object NOTHING = new Object();

    private final int side;
    private final BlockingQueue<Object> incoming;
    private final BlockingQueue<Object> outgoing;
    private final AtomicBoolean broken;

    private PairSide(int side, BlockingQueue<Object> incoming, BlockingQueue<Object> outgoing, AtomicBoolean broken) {
        this.side = side;
        this.incoming = incoming;
        this.outgoing = outgoing;
        this.broken = broken;
    }

    static List<PairSide> both() {
        BlockingQueue<Object> toFirst = new LinkedBlockingQueue<>();
        BlockingQueue<Object> toSecond = new LinkedBlockingQueue<>();
        AtomicBoolean broken = new AtomicBoolean();
        return List.of(new PairSide(0, toFirst, toSecond, broken), new PairSide(1, toSecond, toFirst, broken));
    }

    /** A plan with a gate has no other shape of load. */
    @Override
    public Load share(Load load) {
        return load.with(new PairedLoad((SteadyLoad) load.profile(), side));
    }

    @Override
    public void meet() {
        var unused = exchange(NOTHING, Object.class);
    }

    @Override
    public <T> List<T> gather(T own, Class<T> type) {
        return List.of(own, exchange(own, type));
    }

    /** The drivers of a cluster may be on two nodes, whose clocks are compared before either side names a time. */
    @Override
    public long opening(AgentClient firstDriver, ClockSynchronizer clocks, LongSupplier earliest) {
        long offset = clocks.of(exchange(firstDriver, AgentClient.class)).offsetNanos();
        meet();
        long own = earliest.getAsLong();
        return Math.max(own, exchange(own, Long.class) - offset);
    }

    /** Tells the other side that this one will not come. */
    void leave() {
        broken.set(true);
        outgoing.add(NOTHING);
    }

    /** Throws {@link Partner.Lost} if the other side has left. */
    void requirePartner() {
        if (broken.get()) {
            throw new Lost();
        }
    }

    private <T> T exchange(T own, Class<T> type) {
        outgoing.add(own);
        try {
            Object theirs = incoming.take();
            requirePartner();
            return type.cast(theirs);
        } catch (InterruptedException e) {
            throw new Interruption();
        }
    }
}
