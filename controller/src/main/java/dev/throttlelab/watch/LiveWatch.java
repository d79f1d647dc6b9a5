package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.SurveyOrder;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.text.NumberFormats;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;

/** The loop of a live watch: it lists the targets, has each machine's probe survey them, and publishes what is known. */
final class LiveWatch implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);
    private static final int POLLS_PER_LISTING = 2;
    private static final Duration REPLY_CHECK = Duration.ofMillis(50);
    private static final Duration LAST_REPLY_TIMEOUT = Duration.ofSeconds(15);

    /** Naming a large program's code takes seconds, and a machine's targets take turns at that. */
    private static final Duration LAST_STACKS_TIMEOUT = Duration.ofMinutes(2);

    /** How long the watch waits for slower machines once one probe runs. They join it when they are ready. */
    private static final Duration STRAGGLER_TIMEOUT = Duration.ofSeconds(10);

    /** How long a lone target that has gone is given to come back, to tell a restart from a stop. */
    private static final Duration RESTART_TIMEOUT = Duration.ofSeconds(4);

    /** The cost leaves out the start, and is withheld for a shorter time than this. */
    private static final Duration MIN_COSTED = Duration.ofSeconds(10);

    private final Discovery discovery;
    private final TargetRecords fleet;
    private final boolean endsWithLoneTarget;
    private final Consumer<String> notices;
    private final ExecutorService calls =
            Executors.newCachedThreadPool(BasicThreadFactory.builder().daemon().build());
    private final Map<String, MachineProbe> probes = new HashMap<>();
    private final Map<String, Long> probeCpuNanos = new HashMap<>();
    private final List<RuntimeException> startFailures = new ArrayList<>();
    private @Nullable Machine machine;
    private @Nullable WatchCode ending;
    private @Nullable String breakage;
    private boolean begun;

    /** Whether a lone target has gone or was resized. What its probe says after that is left out. */
    private boolean changed;

    private boolean listingFails;
    private long beganNanos;
    private long elapsedNanos;
    private long probesCpuNanos;
    private long costBeforeNanos;
    private long costedFromNanos;
    private @Nullable Double costCpus;

    /** If {@code endsWithLoneTarget}, a watch that has only one target ends when that restarts, goes or is resized. */
    LiveWatch(Discovery discovery, TargetRecords fleet, boolean endsWithLoneTarget, Consumer<String> notices) {
        this.discovery = discovery;
        this.fleet = fleet;
        this.endsWithLoneTarget = endsWithLoneTarget;
        this.notices = notices;
    }

    /** Starts the probes. Throws if there are targets, and no probe could be started. */
    void start(List<Discovery.Found> targets) {
        try {
            fleet.list(targets, System.nanoTime());
            ask(false);
            while (machine == null && startFailures.size() < probes.size()) {
                collect(REPLY_CHECK);
            }
            if (machine == null && !probes.isEmpty()) {
                throw startFailures.get(0);
            }
            collect(STRAGGLER_TIMEOUT);
        } catch (IOException e) {
            throw new RuntimeFault("nothing could be sampled: " + e.getMessage(), e);
        }
        String unreadable = isLone() ? fleet.targets().get(0).snapshot().unreadable() : null;
        if (unreadable != null) {
            throw new RuntimeFault(unreadable);
        }
        begun = true;
    }

    /** That of one of its probes; null if none has answered. */
    @Nullable
    Machine machine() {
        return machine;
    }

    /** Returns when the time is up, a lone target has changed, or the user interrupts. A null length has no end. */
    void follow(@Nullable Duration length, Consumer<FleetSnapshot> listener) {
        beganNanos = System.nanoTime();
        try {
            try {
                pollUntil(length, listener);
                finish();
            } catch (Interruption e) {
                ending = WatchCode.WATCH_INTERRUPTED;
                finish();
            }
        } catch (IOException e) {
            ending = WatchCode.WATCH_BROKEN;
            breakage = e.getMessage();
        }
    }

    boolean wasInterrupted() {
        return ending == WatchCode.WATCH_INTERRUPTED;
    }

    /** Why it ended before its time, if it did. */
    Optional<Diagnostic> earlyEnd() {
        double ms = elapsedNanos / 1e6;
        return Optional.ofNullable(ending).map(code -> breakage == null ? code.with(ms) : code.with(ms, breakage));
    }

    /** The CPUs that the probes and this process used together, after the first poll; null for a watch too short to tell. */
    @Nullable
    Double costCpus() {
        return costCpus;
    }

    /** Ends the calls that are under way. A probe that was still starting is removed by its own call. */
    @Override
    public void close() {
        calls.shutdownNow();
        Interruption.runToCompletion(() -> Interruption.block(() -> {
            var unused = calls.awaitTermination(1, TimeUnit.MINUTES);
        }));
    }

    private void pollUntil(@Nullable Duration length, Consumer<FleetSnapshot> listener) throws IOException {
        long lengthNanos = length == null ? Long.MAX_VALUE : length.toNanos();
        for (long polls = 1; ending == null; polls++) {
            long left = lengthNanos - (System.nanoTime() - beganNanos);
            Interruption.sleep(Duration.ofNanos(Math.min(left, POLL_INTERVAL.toNanos())));
            if (left <= POLL_INTERVAL.toNanos()) {
                return;
            }
            if (polls % POLLS_PER_LISTING == 0) {
                list();
            }
            ask(false);
            collect(POLL_INTERVAL);
            var unused = fleet.collectStacks();
            countCost();
            Duration elapsed = Duration.ofNanos(System.nanoTime() - beganNanos);
            listener.accept(new FleetSnapshot(
                    elapsed,
                    length == null ? null : Duration.ofNanos(Math.max(0, lengthNanos - elapsed.toNanos())),
                    fleet.targets().stream().map(TargetRecord::snapshot).toList()));
        }
    }

    private void finish() throws IOException {
        elapsedNanos = System.nanoTime() - beganNanos;
        collect(POLL_INTERVAL);
        ask(true);
        collect(LAST_REPLY_TIMEOUT);
        fleet.targets().forEach(TargetRecord::endStacks);
        var unused = Interruption.poll(LAST_STACKS_TIMEOUT, REPLY_CHECK, fleet::collectStacks);
        if (ending == WatchCode.WATCH_GONE
                && Interruption.poll(RESTART_TIMEOUT, POLL_INTERVAL.dividedBy(4), this::isBack)) {
            ending = WatchCode.WATCH_RESTARTED;
        }
    }

    private boolean isBack() {
        try {
            // An engine may still list a container that has just stopped, so the probe is asked for its cgroup.
            return discovery.targets().stream()
                    .map(found -> discovery.probe(found.machine()).call(Route.INSPECT, found.cgroup()))
                    .findAny()
                    .isPresent();
        } catch (RuntimeFault e) {
            return false;
        }
    }

    /** While the engine or the cluster does not answer, the targets that are known are still surveyed. */
    private void list() throws IOException {
        try {
            List<Discovery.Found> running = discovery.targets();
            // A lone target's probe tells when it goes, and must still be asked for its last samples.
            if (!isLone() || running.size() > 1) {
                fleet.list(running, System.nanoTime());
            }
            listingFails = false;
        } catch (RuntimeFault e) {
            if (!listingFails) {
                notices.accept("Warning: " + e.reason() + "; new targets are missed until that works again.");
            }
            listingFails = true;
        }
    }

    private void ask(boolean last) {
        Map<String, List<SurveyOrder.Group>> orders = fleet.orders();
        orders.keySet().forEach(name -> probes.computeIfAbsent(name, key -> new MachineProbe(key, discovery, calls)));
        probes.forEach((name, probe) -> probe.ask(orders.getOrDefault(name, List.of()), last));
    }

    /** Takes the replies that come within that time. */
    private void collect(Duration patience) throws IOException {
        var unused = Interruption.poll(
                patience, REPLY_CHECK, () -> probes.values().stream().noneMatch(MachineProbe::isBusy));
        for (String name : List.copyOf(probes.keySet())) {
            try {
                MachineProbe.Reply reply = requireNonNull(probes.get(name)).take();
                if (reply != null) {
                    take(name, reply);
                }
            } catch (RuntimeFault | BadPlanException e) {
                lose(name, e);
            }
        }
        if (begun) {
            releaseIdle();
        }
    }

    /** A cluster's nodes come and go too. */
    private void releaseIdle() {
        if (probes.size() > 1) {
            var wanted = fleet.orders().keySet();
            for (String name : List.copyOf(probes.keySet())) {
                if (!wanted.contains(name) && !requireNonNull(probes.get(name)).isBusy()) {
                    probes.remove(name);
                    probeCpuNanos.remove(name);
                    discovery.release(name);
                }
            }
        }
    }

    private void take(String name, MachineProbe.Reply reply) throws IOException {
        machine = reply.machine();
        Long before = probeCpuNanos.put(name, reply.report().processCpuNanos());
        probesCpuNanos += before == null ? 0 : Math.max(0, reply.report().processCpuNanos() - before);
        for (SurveyReport.Entry entry : reply.report().entries()) {
            WatchCode change = isLone() ? endingOf(entry) : null;
            changed |= change != null;
            ending = ending != null ? ending : change;
            if (changed) {
                return;
            }
            fleet.take(entry, reply);
        }
    }

    private @Nullable WatchCode endingOf(SurveyReport.Entry entry) {
        return switch (entry.kind()) {
            case GONE -> WatchCode.WATCH_GONE;
            case RESIZED ->
                fleet.targets()
                                .get(0)
                                .isResizedBy(requireNonNull(entry.opening()).limits())
                        ? WatchCode.WATCH_LIMIT_CHANGED
                        : null;
            default -> null;
        };
    }

    private void lose(String name, RuntimeException failure) {
        if (!begun) {
            startFailures.add(failure);
        }
        if (begun && isLone()) {
            if (ending == null) {
                ending = WatchCode.WATCH_BROKEN;
                breakage = failure.getMessage();
            }
        } else {
            fleet.loseProbe(name, "its probe failed: " + failure.getMessage());
        }
    }

    private boolean isLone() {
        return endsWithLoneTarget && fleet.size() == 1;
    }

    private void countCost() {
        long now = System.nanoTime();
        long cost = probesCpuNanos
                + ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toNanos();
        if (costBeforeNanos == 0) {
            costBeforeNanos = cost;
            costedFromNanos = now;
        } else if (now - costedFromNanos > MIN_COSTED.toNanos()) {
            costCpus = NumberFormats.tidy((double) (cost - costBeforeNanos) / (now - costedFromNanos));
        }
    }
}
