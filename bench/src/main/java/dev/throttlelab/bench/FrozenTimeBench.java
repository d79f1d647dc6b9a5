package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.GapServer;
import dev.throttlelab.testing.Gaps;
import dev.throttlelab.testing.RunningService;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Frozen time as a real run reports it, beside what a {@link GapServer} saw, for {@code bench/frozen-time}. */
public final class FrozenTimeBench {
    private record Case(String name, String work, int millis, int rate, String limits, boolean onParent) {
        Case(String name, String work, int millis, int rate, String limits) {
            this(name, work, millis, rate, limits, false);
        }
    }

    private static final List<Case> CASES = List.of(
            new Case("30 ms burns at 0.5 CPUs", "burn", 30, 12, "cpus: 0.5"),
            new Case("the same on one CPU", "burn", 30, 12, "cpus: 0.5, cpuset: '0'"),
            new Case("the same with the quota on a parent", "burn", 30, 12, "cpus: 0.5", true),
            new Case("5 ms burns at 0.5 CPUs", "burn", 5, 85, "cpus: 0.5"),
            new Case("10 ms burns, 2 ms in each 10 ms (debt)", "burn", 10, 10, "cpus: 0.2, period: 10ms"),
            new Case("100 ms sleeps at 0.5 CPUs", "sleep", 100, 12, "cpus: 0.5"));

    private FrozenTimeBench() {}

    /** Takes the seconds that each case lasts. */
    public static void main(String[] args) throws Exception {
        Duration window = Duration.ofSeconds(Long.parseLong(args[0]));
        MarkdownTable table = new MarkdownTable(
                "Target",
                "Its own gaps, ms",
                "While throttled",
                "`frozen_ms`",
                "Off by",
                "Kernel's throttled time, ms",
                "Sampler, % of a core",
                "Steal, %");
        for (Case each : CASES) {
            try (Programs programs = new Programs()) {
                Path gaps = programs.folder.resolve("gaps");
                Measurement measured = run(programs, each, window, gaps);
                ProbeResult probe = measured.probes().get(0);
                Gaps truth = Gaps.read(gaps, Schedule.steady(Arrivals.POISSON, each.rate(), window, measured.seed()));
                long frozen = requireNonNull(probe.frozen()).totalNanos();
                table.row(
                        each.name(),
                        number(truth.allNanos() / 1e6, 0),
                        number(truth.throttledNanos() / 1e6, 0),
                        number(frozen / 1e6, 0),
                        each.work().equals("sleep")
                                ? ""
                                : MarkdownTable.off((double) frozen, (double) truth.throttledNanos()),
                        number(requireNonNull(probe.window().get(Counter.THROTTLED)) / 1e6, 0),
                        number(100.0 * probe.samplerCpuNanos() / window.toNanos(), 1),
                        number(100 * requireNonNull(probe.stealShare()), 1));
            }
        }
    }

    private static Measurement run(Programs programs, Case each, Duration window, Path gaps) throws Exception {
        String started = GapServer.target(gaps, each.millis(), each.work()) + "\nlimits: {" + each.limits() + "}";
        String load = "\nload: {rate: %s, duration: %ss, warmup: 0s}\nrepetitions: 1"
                .formatted(each.rate(), window.toSeconds());
        if (!each.onParent()) {
            return measure(programs, started + load);
        }
        try (RunningService service = new RunningService(started)) {
            return measure(
                    programs, "target: {url: '%s', cgroup: '%s'}".formatted(service.url(), service.inner()) + load);
        }
    }

    private static Measurement measure(Programs programs, String text) throws Exception {
        String plan = programs.write("plan.yaml", text);
        Path out = programs.folder.resolve("run");
        programs.run(List.of(), "./throttlelab", "run", plan, "--runtime", "local", "--out", out.toString());
        List<Trial> trials = RunFolder.open(out).load().trials();
        return requireNonNull(trials.get(trials.size() - 1).measured());
    }
}
