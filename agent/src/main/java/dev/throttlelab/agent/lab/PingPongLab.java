package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.hundredths;
import static dev.throttlelab.agent.lab.LabNumbers.number;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.api.protocol.LabOutcome;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.DoubleSupplier;

/** What does it cost to hand control to another thread and get it back? */
final class PingPongLab implements Lab {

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
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws IOException {
        String between = LabSetting.BETWEEN.text(settings);
        boolean virtual = between.equals("virtual");
        int rounds = (int) LabSetting.ROUNDS.number(settings);
        long bytes = LabSetting.WORKING_SET.number(settings);
        boolean touching = bytes > 0;

        // A round has four native calls. On two CPUs half of that overhead passes while the other side runs.
        double bridge =
                virtual ? 0 : MicroTimer.bridgeNanos() * (Libc.affinity().size() == 1 ? 4 : 2);
        PingPong pingPong = switch (between) {
            case "threads" -> PipePingPong.withThread(bytes);
            case "processes" -> PipePingPong.withProcess(bytes);
            default -> new VirtualThreadPingPong(bytes);
        };
        // The first round waits for the other side to start, so it does not count as warm-up.
        pingPong.run(1, touching);
        MicroTimer.warmUp(() -> {
            pingPong.run(BATCH, false);
            pingPong.run(2, touching);
        });
        double touch = touching ? warmTouchNanos(bytes) : 0;
        double empty =
                MicroTimer.median(() -> (double) pingPong.run(BATCH, false).nanos() / BATCH);
        Parts parts = new Parts(bridge, empty, 2 * touch);
        return () -> {
            try (pingPong) {
                return outcome(pingPong.run(rounds, touching), rounds, parts, virtual ? 0 : 2);
            }
        };
    }

    static LabOutcome outcome(PingPong.Result result, int rounds, Parts parts, int expectedSwitches) {
        double roundMicros = ((double) result.nanos() / rounds - parts.bridge()) / 1000;
        double voluntary = (double) result.voluntarySwitches() / rounds;
        double involuntary = (double) result.involuntarySwitches() / rounds;
        double switches = voluntary + involuntary;
        LabOutcomeBuilder builder = new LabOutcomeBuilder()
                .figure("round_trip_us", roundMicros)
                .figure("switches_per_round", switches, expectedSwitches)
                .figure("voluntary_switches_per_round", voluntary)
                .figure("involuntary_switches_per_round", involuntary)
                .figure("bridge_us", parts.bridge() / 1000);
        String finding = "A round trip took %s µs and %s kernel switches (%s voluntary), %s %s"
                .formatted(
                        number(roundMicros),
                        hundredths(switches),
                        hundredths(voluntary),
                        Math.abs(switches - expectedSwitches) <= 0.2 ? "close to theory's" : "though theory expects",
                        expectedSwitches);
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put("round trip", roundMicros);
        if (parts.touch() > 0) {
            double emptyMicros = (parts.empty() - parts.bridge()) / 1000;
            double touchMicros = parts.touch() / 1000;
            double excessMicros = roundMicros - emptyMicros - touchMicros;
            builder.figure("empty_round_trip_us", emptyMicros)
                    .figure("warm_touch_us", touchMicros)
                    .figure("excess_us", excessMicros);
            bars.put("switching alone", emptyMicros);
            bars.put("touching warm memory", touchMicros);
            finding += "; switching alone takes %s µs and touching warm memory %s µs, %s"
                    .formatted(
                            number(emptyMicros),
                            number(touchMicros),
                            excessMicros > 0
                                    ? "which leaves " + number(excessMicros) + " µs for cold caches and waiting"
                                    : "together more than the round, so any cost of cold caches is lost in the noise");
        }
        return builder.series("time per round trip", "µs", bars).lowerIsBetter("round_trip_us", finding + ".");
    }

    private static double warmTouchNanos(long bytes) {
        WorkingSet memory = new WorkingSet(bytes);
        int passes = (int) Math.max(1, Math.min(1000, (4 << 20) / bytes));
        DoubleSupplier sample = () -> MicroTimer.nanosEach(passes, count -> {
            for (int i = 0; i < count; i++) {
                memory.touch();
            }
        });
        MicroTimer.warmUp(() -> BusyWork.keep((long) sample.getAsDouble()));
        return MicroTimer.median(sample);
    }
}
