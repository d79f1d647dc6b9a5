package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.wire.LabOutcome;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.DoubleSupplier;

/** What does it cost to hand control to another thread and get it back? */
final class PingPong implements Lab {
    private enum Between {
        THREADS,
        PROCESSES,
        VIRTUAL
    }

    private static final LabSetting ROUNDS = Settings.integer("rounds", "50000", 100, 2_000_000, "round trips to time");
    private static final LabSetting BETWEEN = Settings.choice("between", Between.class, "what the two sides are");
    private static final LabSetting WORKING_SET = new LabSetting(
            "working_set",
            LabSetting.Type.SIZE,
            "0",
            0,
            64L << 20,
            List.of(),
            "the memory that a side touches each turn");

    /** Rounds times working set: about a minute of memory traffic. */
    private static final long MOST_TOUCHED_GIB = 256;

    private static final int BATCH = 200;

    /**
     * What a round is made of, in nanoseconds, measured before the run.
     *
     * @param bridge the native calls' overhead that lies on the round's path
     * @param empty a round that touches nothing, bridge included
     * @param touch both sides' passes over memory that is as warm as it can be; 0 without a working set
     */
    record Parts(double bridge, double empty, double touch) {}

    @Override
    public String kind() {
        return "ping-pong";
    }

    @Override
    public List<LabSetting> settings() {
        return List.of(ROUNDS, BETWEEN, WORKING_SET);
    }

    @Override
    public List<String> jvmOptions(Map<String, String> settings) {
        return between(settings) == Between.VIRTUAL ? VirtualRally.ONE_CARRIER : List.of();
    }

    @Override
    public Optional<String> refusal(Map<String, String> settings, int javaRelease) {
        if (between(settings) == Between.VIRTUAL && javaRelease < VirtualRally.FIRST_RELEASE) {
            return Optional.of("lab.between: virtual needs Java %s or later, and the agent runs on Java %s"
                    .formatted(VirtualRally.FIRST_RELEASE, javaRelease));
        }
        if (Settings.number(settings, ROUNDS) * Settings.number(settings, WORKING_SET) > MOST_TOUCHED_GIB << 30) {
            return Optional.of("lab.rounds times lab.working_set is over %s GiB, which would take minutes; lower either"
                    .formatted(MOST_TOUCHED_GIB));
        }
        return Optional.empty();
    }

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws IOException, ReflectiveOperationException {
        Between between = between(settings);
        int rounds = (int) Settings.number(settings, ROUNDS);
        long bytes = Settings.number(settings, WORKING_SET);
        boolean touching = bytes > 0;

        // A round has four native calls. On two CPUs half of that overhead passes while the other side runs.
        double bridge = between == Between.VIRTUAL
                ? 0
                : Timing.bridgeNanos() * (Libc.affinity().size() == 1 ? 4 : 2);
        Rally rally = switch (between) {
            case THREADS -> PipeRally.withThread(bytes);
            case PROCESSES -> PipeRally.withProcess(bytes);
            case VIRTUAL -> new VirtualRally(bytes);
        };
        // The first round waits for the other side to start, which is no warm-up.
        rally.play(1, touching);
        Timing.warmUp(() -> {
            rally.play(BATCH, false);
            rally.play(2, touching);
        });
        double touch = touching ? warmTouchNanos(bytes) : 0;
        Parts parts = new Parts(
                bridge, Timing.median(() -> (double) rally.play(BATCH, false).nanos() / BATCH), 2 * touch);
        return () -> {
            try (rally) {
                return outcome(rally.play(rounds, touching), rounds, parts, between == Between.VIRTUAL ? 0 : 2);
            }
        };
    }

    static LabOutcome outcome(Rally.Score score, int rounds, Parts parts, int expectedSwitches) {
        double roundMicros = ((double) score.nanos() / rounds - parts.bridge()) / 1000;
        double voluntary = (double) score.voluntarySwitches() / rounds;
        double involuntary = (double) score.involuntarySwitches() / rounds;
        double switches = voluntary + involuntary;
        Notebook notes = new Notebook()
                .figure("round_trip_us", roundMicros)
                .figure("switches_per_round", switches, expectedSwitches)
                .figure("voluntary_switches_per_round", voluntary)
                .figure("involuntary_switches_per_round", involuntary)
                .figure("bridge_us", parts.bridge() / 1000);
        String finding = "A round trip took %s µs and %s kernel switches (%s voluntary), %s %s"
                .formatted(
                        Words.number(roundMicros),
                        Words.hundredths(switches),
                        Words.hundredths(voluntary),
                        Math.abs(switches - expectedSwitches) <= 0.2 ? "close to theory's" : "though theory expects",
                        expectedSwitches);
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put("round trip", roundMicros);
        if (parts.touch() > 0) {
            double emptyMicros = (parts.empty() - parts.bridge()) / 1000;
            double touchMicros = parts.touch() / 1000;
            double excessMicros = roundMicros - emptyMicros - touchMicros;
            notes.figure("empty_round_trip_us", emptyMicros)
                    .figure("warm_touch_us", touchMicros)
                    .figure("excess_us", excessMicros);
            bars.put("switching alone", emptyMicros);
            bars.put("touching warm memory", touchMicros);
            finding += "; switching alone takes %s µs and touching warm memory %s µs, %s"
                    .formatted(
                            Words.number(emptyMicros),
                            Words.number(touchMicros),
                            excessMicros > 0
                                    ? "which leaves " + Words.number(excessMicros) + " µs for cold caches and waiting"
                                    : "together more than the round, so any cost of cold caches is lost in the noise");
        }
        return notes.series("time a round", "µs", bars).lowerIsBetter("round_trip_us", finding + ".");
    }

    private static double warmTouchNanos(long bytes) {
        WorkingSet memory = new WorkingSet(bytes);
        int passes = (int) Math.max(1, Math.min(1000, (4 << 20) / bytes));
        DoubleSupplier sample = () -> Timing.nanosEach(passes, count -> {
            for (int i = 0; i < count; i++) {
                memory.touch();
            }
        });
        Timing.warmUp(() -> Work.keep((long) sample.getAsDouble()));
        return Timing.median(sample);
    }

    private static Between between(Map<String, String> settings) {
        return Settings.chosen(settings, BETWEEN, Between.class);
    }
}
