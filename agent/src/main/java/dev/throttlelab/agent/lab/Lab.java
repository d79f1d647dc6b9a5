package dev.throttlelab.agent.lab;

import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.Map;
import java.util.concurrent.Callable;

/** A workload that measures the scheduler from inside the limits. {@link LabKind} declares its settings. */
public interface Lab {
    /** Warms up, starts any child processes, and returns the run that the probe's counters will cover. */
    Callable<LabOutcome> prepare(Map<String, String> settings) throws Exception;

    static Lab of(LabKind kind) {
        return switch (kind) {
            case CPU_INFO -> new CpuInfoLab();
            case SPIN -> new SpinLab();
            case FIXED_WORK -> new FixedWorkLab();
            case PING_PONG -> new PingPongLab();
            case NICE_RACE -> new NiceRaceLab();
            case THREAD_NICE -> new ThreadNiceLab();
            case WRITES -> new WritesLab();
            case COSTS -> new CostsLab();
        };
    }
}
