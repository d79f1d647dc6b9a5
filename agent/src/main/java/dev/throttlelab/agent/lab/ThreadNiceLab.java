package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Does lowering a process's priority reach all of its threads? */
final class ThreadNiceLab implements Lab {

    private static final int STEP = 10;

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws Exception {
        boolean atLaunch = LabSetting.SET.text(settings).equals("at-launch");
        int base = KernelThread.current().nice();
        if (base == KernelThread.MAX_NICE) {
            throw new IllegalStateException("the lab already runs at nice " + base + ", which cannot be raised");
        }
        int nice = Math.min(KernelThread.MAX_NICE, base + STEP);
        LabProcess child = Threads.call("launcher", () -> {
                    if (atLaunch) {
                        Libc.setThreadNice(nice);
                    }
                    return LabProcess.start(ThreadNiceLab.class);
                })
                .get();
        return () -> {
            try (child) {
                if (!atLaunch) {
                    child.send(Integer.toString(nice));
                    child.receive();
                }
                return outcome(KernelThread.allOf(child.pid()), nice, atLaunch);
            }
        };
    }

    /** A JVM that calls {@code setpriority} on itself when told to. */
    public static void main(String[] args) throws InterruptedException {
        // Loading the native bridge starts threads, which must not be started by a niced one.
        Libc.usage();
        LabProcess.serve(line -> {
            Libc.setThreadNice(Integer.parseInt(line));
            return line;
        });
    }

    static LabOutcome outcome(List<KernelThread> tasks, int nice, boolean atLaunch) {
        long niced = tasks.stream().filter(task -> task.nice() == nice).count();
        int expected = atLaunch ? tasks.size() : 1;
        Map<String, Double> bars = new LinkedHashMap<>();
        Map<String, Integer> seen = new HashMap<>();
        for (KernelThread task : tasks) {
            int nth = seen.merge(task.name(), 1, Integer::sum);
            bars.put(nth == 1 ? task.name() : task.name() + " (" + nth + ")", (double) task.nice());
        }
        String when = atLaunch ? "at launch" : "in the running process";
        String verdict = niced == expected ? "as theory expects" : "though theory expects " + expected;
        String reason = atLaunch
                ? "a thread inherits the value of the thread that starts it"
                : "on Linux the value belongs to the calling thread";
        String finding = "Set %s, nice %s reached %s of a JVM's %s threads, %s: %s."
                .formatted(when, nice, niced, tasks.size(), verdict, reason);
        return new LabOutcomeBuilder()
                .figure("niced_threads", (double) niced, expected)
                .figure("threads", tasks.size())
                .series("nice by thread", "nice", bars)
                .higherIsBetter("niced_threads", finding);
    }
}
