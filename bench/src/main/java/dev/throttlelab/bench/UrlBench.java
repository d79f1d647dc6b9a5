package dev.throttlelab.bench;

import static dev.throttlelab.bench.DriverBench.PRECISE_RATE;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The send error that {@code throttlelab run} gets with a {@code url} target, pinned to a CPU that the server leaves. */
record UrlBench(Programs programs, boolean quick) {
    private static final String BUSY = "chrt --idle 0 sha1sum /dev/zero";

    /** What else runs on the driver's CPU. With autogroups, priorities count only within a session. */
    private enum Beside {
        NOTHING("nothing", "sleep 600"),
        IDLE_WORK("idle-priority work", BUSY),
        IDLE_WORK_APART("idle-priority work of another session", "setsid " + BUSY);

        final String label;
        final String command;

        Beside(String label, String command) {
            this.label = label;
            this.command = command;
        }
    }

    private record Round(double p50Micros, double p99Micros, double reportedMicros, boolean precise) {}

    void run() throws IOException, InterruptedException {
        Map<Beside, List<Round>> rounds = new EnumMap<>(Beside.class);
        for (int round = 0; round < (quick ? 1 : 3); round++) {
            for (Beside beside : Beside.values()) {
                rounds.computeIfAbsent(beside, first -> new ArrayList<>()).add(measure(beside));
            }
        }
        MarkdownTable table = new MarkdownTable(
                "On the driver's CPU", "Precise", "Send error p50, µs", "p99", "Worst p99", "p99 in the report");
        rounds.forEach((beside, all) -> table.row(
                beside.label,
                all.stream().filter(Round::precise).count() + " of " + all.size(),
                DriverBench.median(all, Round::p50Micros, 0),
                DriverBench.median(all, Round::p99Micros, 0),
                MarkdownTable.number(
                        all.stream().mapToDouble(Round::p99Micros).max().orElseThrow(), 0),
                DriverBench.median(all, Round::reportedMicros, 0)));
    }

    private Round measure(Beside beside) throws IOException, InterruptedException {
        int seconds = quick ? 3 : 7;
        Path out = Files.createTempDirectory(programs.folder, "url").resolve("run");
        Process other = new ProcessBuilder(
                        Stream.concat(Programs.ON_GENERATORS_CPU.stream(), Stream.of(beside.command.split(" ", -1)))
                                .toList())
                .start();
        try (ArrivalClock clock = new ArrivalClock()) {
            String plan = programs.write("url.yaml", """
                    target: {url: 'http://127.0.0.1:%s/'}
                    load: {rate: %s, arrivals: constant, warmup: 2s, duration: %ss}
                    repetitions: 1
                    """.formatted(clock.port(), PRECISE_RATE, seconds));
            // A driver that falls behind makes its trial invalid and the run fail, and that is a result here.
            String command = "./throttlelab run \"$1\" --out=\"$2\" || test -d \"$2/trials\"";
            programs.run(Programs.ON_GENERATORS_CPU, "sh", "-c", command, "sh", plan, out.toString());
            if (!other.isAlive()) {
                throw new IllegalStateException(beside.command + " ended early");
            }
            double[] errors = clock.errors(PRECISE_RATE, seconds);
            List<Trial> trials = RunFolder.open(out).load().trials();
            List<DriverResult> drivers = requireNonNull(
                            trials.get(trials.size() - 1).measured(), "the trial failed")
                    .drivers();
            return new Round(
                    errors[errors.length / 2],
                    errors[errors.length * 99 / 100],
                    1000 * Measurements.lagP99Ms(drivers),
                    Objects.equals(drivers.get(0).precise(), true));
        } finally {
            other.destroyForcibly();
        }
    }
}
