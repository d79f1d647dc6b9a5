package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.percent;
import static dev.throttlelab.agent.lab.LabNumbers.relativeTo;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.api.lab.LabSetting;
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

    /** Time for both processes to receive the start time before it passes. */
    private static final Duration START_DELAY = Duration.ofMillis(50);

    /** One process's result. */
    record ProcessResult(int nice, long cpuNanos, long iterations) {
        static ProcessResult parse(String line) {
            String[] words = line.split(" ", -1);
            return new ProcessResult(Integer.parseInt(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]));
        }
    }

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws IOException {
        // Without privileges nice can only rise, so both values are relative to that of this process.
        int base = Math.max(0, KernelThread.current().nice());
        long nice = Math.min(KernelThread.MAX_NICE, base + LabSetting.NICE.number(settings));
        String duration = Long.toString(LabSetting.DURATION.number(settings));
        LabProcess ordinary = LabProcess.start(NiceRaceLab.class, Integer.toString(base), duration);
        LabProcess niced = LabProcess.start(NiceRaceLab.class, Long.toString(nice), duration);
        return () -> {
            try (ordinary;
                    niced) {
                // On Linux every process reads the same monotonic clock.
                String start = Long.toString(System.nanoTime() + START_DELAY.toNanos());
                niced.send(start);
                ordinary.send(start);
                return outcome(ProcessResult.parse(ordinary.receive()), ProcessResult.parse(niced.receive()));
            }
        };
    }

    /** One of the two processes. Its arguments are its nice value and the duration. */
    public static void main(String[] args) throws InterruptedException {
        int nice = Integer.parseInt(args[0]);
        long durationNanos = Long.parseLong(args[1]);
        BusyWork.warmUp();
        Libc.pinToOneCpu();
        Libc.setThreadNice(nice);
        LabProcess.serve(line -> {
            long start = Long.parseLong(line);
            WorkerResult result = WorkerResult.from(start, () -> BusyWork.until(start + durationNanos));
            return nice + " " + result.cpuNanos() + " " + result.iterations();
        });
    }

    static LabOutcome outcome(ProcessResult ordinary, ProcessResult niced) {
        double share = niced.cpuNanos() / (double) (niced.cpuNanos() + ordinary.cpuNanos());
        int weight = WEIGHTS[niced.nice()];
        int ordinaryWeight = WEIGHTS[ordinary.nice()];
        double expected = (double) weight / (weight + ordinaryWeight);
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put("ordinary (nice " + ordinary.nice() + ")", ordinary.cpuNanos() / 1e6);
        bars.put("niced (nice " + niced.nice() + ")", niced.cpuNanos() / 1e6);
        double workShare = niced.iterations() / (double) (niced.iterations() + ordinary.iterations());
        String finding = "At nice %s a process got %s of the CPU time that it shared with one at nice %s, "
                        .formatted(niced.nice(), percent(share), ordinary.nice())
                + "%s the %s that weights of %s and %s predict."
                        .formatted(relativeTo(share, expected), percent(expected), weight, ordinaryWeight);
        return new LabOutcomeBuilder()
                .figure("share", share, expected)
                .figure("expected_share", expected)
                .figure("work_share", workShare, expected)
                .series("CPU time by process", "ms", bars)
                .higherIsBetter("share", finding);
    }
}
