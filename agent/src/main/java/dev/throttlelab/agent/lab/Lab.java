package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.wire.LabOutcome;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

/** A workload that measures the scheduler from inside the limits. Settings arrive complete and in canonical text. */
public interface Lab {
    /** The value of {@code lab.kind}. */
    String kind();

    /** The keys that a plan may set under {@code lab}. */
    List<LabSetting> settings();

    /** Options for the JVM that runs this lab. */
    default List<String> jvmOptions(Map<String, String> settings) {
        return List.of();
    }

    /** Why these settings cannot run on that Java release, if they cannot. */
    default Optional<String> refusal(Map<String, String> settings, int javaRelease) {
        return Optional.empty();
    }

    /** Warms up, starts any child processes, and returns the run that the probe's counters will cover. */
    Callable<LabOutcome> prepare(Map<String, String> settings) throws Exception;
}
