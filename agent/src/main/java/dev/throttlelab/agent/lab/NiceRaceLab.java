package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.api.lab.LabSettings;
import dev.throttlelab.api.protocol.LabOutcome;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** What share of one core does a niced process get against an ordinary one? */
final class NiceRaceLab implements Lab {

    /** The kernel's {@code sched_prio_to_weight}, from nice 0 to 19. */
    private static final int[] WEIGHTS = {
        1024, 820, 655, 526, 423, 335, 272, 215, 172, 137, 110, 87, 70, 56, 45, 36, 29, 23, 18, 15
    };

    /** Time for both processes to hear of the start before it comes. */
    private static final Duration NOTICE = Duration.ofMillis(50);

    /** One process's result. */
    record Runner(int nice, long cpuNanos, long iterations) {
        static Runner parse(String line) {
            String[] words = line.split(" ", -1);
            return new Runner(Integer.parseInt(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]));
        }
    }

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws IOException {
        // Without privileges nice can only rise, so the race is run above whatever this process was given.
        int base = Math.max(0, KernelThread.current().nice());
        long nice = Math.min(KernelThread.MAX_NICE, base + LabSettings.number(settings, LabSettings.NICE));
        String duration = Long.toString(LabSettings.number(settings, LabSettings.DURATION));
        LabProcess ordinary = LabProcess.start(NiceRaceLab.class, Integer.toString(base), duration);
        LabProcess niced = LabProcess.start(NiceRaceLab.class, Long.toString(nice), duration);
        return () -> {
            try (ordinary;
                    niced) {
                // On Linux every process reads the same monotonic clock.
                String start = Long.toString(System.nanoTime() + NOTICE.toNanos());
                niced.ask(start);
                ordinary.ask(start);
                return outcome(Runner.parse(ordinary.answer()), Runner.parse(niced.answer()));
            }
        };
    }

    /** One runner, given its nice value and the race's length. */
    public static void main(String[] args) throws InterruptedException {
        int nice = Integer.parseInt(args[0]);
        long durationNanos = Long.parseLong(args[1]);
        BusyWork.warmUp();
        LabThreads.pinToOneCpu();
        Libc.setThreadNice(nice);
        LabProcess.serve(line -> {
            long start = Long.parseLong(line);
            WorkerResult shift = WorkerResult.from(start, () -> BusyWork.until(start + durationNanos));
            return nice + " " + shift.cpuNanos() + " " + shift.iterations();
        });
    }

    static LabOutcome outcome(Runner ordinary, Runner niced) {
        double share = niced.cpuNanos() / (double) (niced.cpuNanos() + ordinary.cpuNanos());
        int weight = WEIGHTS[niced.nice()];
        int rivalWeight = WEIGHTS[ordinary.nice()];
        double expected = (double) weight / (weight + rivalWeight);
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put("ordinary (nice " + ordinary.nice() + ")", ordinary.cpuNanos() / 1e6);
        bars.put("niced (nice " + niced.nice() + ")", niced.cpuNanos() / 1e6);
        return new LabOutcomeBuilder()
                .figure("share", share, expected)
                .figure("expected_share", expected)
                .figure(
                        "work_share",
                        niced.iterations() / (double) (niced.iterations() + ordinary.iterations()),
                        expected)
                .series("CPU time by process", "ms", bars)
                .higherIsBetter(
                        "share",
                        ("At nice %s a process got %s of the CPU time that it shared with one at nice %s, %s the %s that"
                                        + " weights of %s and %s predict.")
                                .formatted(
                                        niced.nice(),
                                        LabNumbers.percent(share),
                                        ordinary.nice(),
                                        LabNumbers.beside(share, expected),
                                        LabNumbers.percent(expected),
                                        weight,
                                        rivalWeight));
    }
}
