package dev.throttlelab.api.lab;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The scheduler labs, as the controller needs to know them: their settings, JVM options and requirements. The agent
 * holds the workloads. Settings arrive complete and in canonical text.
 */
public enum LabKind {
    CPU_INFO(LabSetting.PROCESSORS),
    SPIN(LabSetting.SPIN_THREADS, LabSetting.DURATION),
    FIXED_WORK(LabSetting.FIXED_WORK_THREADS),
    PING_PONG(LabSetting.ROUNDS, LabSetting.BETWEEN, LabSetting.WORKING_SET),
    NICE_RACE(LabSetting.NICE, LabSetting.DURATION),
    THREAD_NICE(LabSetting.SET),
    WRITES(LabSetting.MODE),
    COSTS;

    private static final int FIRST_VIRTUAL_THREAD_RELEASE = 21;
    /** The limit on rounds times working set: about a minute of memory traffic. */
    private static final long MAX_TOUCHED_GIB = 256;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<LabSetting> settings;

    LabKind(LabSetting... settings) {
        this.settings = List.of(settings);
    }

    public static Optional<LabKind> named(String kind) {
        return Stream.of(values()).filter(lab -> lab.kind().equals(kind)).findFirst();
    }

    /** The value of {@code lab.kind}. */
    public String kind() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The keys that a plan may set under {@code lab}. */
    public List<LabSetting> settings() {
        return settings;
    }

    /** Options for the JVM that runs this lab. */
    public List<String> jvmOptions(Map<String, String> values) {
        if (this == COSTS) {
            // The JIT must not inline the function whose call is timed.
            return List.of("-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*::notInlined");
        }
        if (usesVirtualThreads(values)) {
            return List.of("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1");
        }
        return this == CPU_INFO && values.containsKey(LabSetting.PROCESSORS.name())
                ? List.of("-XX:ActiveProcessorCount=" + LabSetting.PROCESSORS.number(values))
                : List.of();
    }

    /** Why these settings cannot run on that Java release, if they cannot. */
    public Optional<String> refusal(Map<String, String> values, int javaRelease) {
        if (usesVirtualThreads(values) && javaRelease < FIRST_VIRTUAL_THREAD_RELEASE) {
            return Optional.of("lab.between: virtual needs Java %s or later, and the agent runs on Java %s"
                    .formatted(FIRST_VIRTUAL_THREAD_RELEASE, javaRelease));
        }
        if (this == PING_PONG
                && LabSetting.ROUNDS.number(values) * LabSetting.WORKING_SET.number(values) > MAX_TOUCHED_GIB << 30) {
            return Optional.of("lab.rounds times lab.working_set is over %s GiB, which would take minutes; lower either"
                    .formatted(MAX_TOUCHED_GIB));
        }
        return Optional.empty();
    }

    private boolean usesVirtualThreads(Map<String, String> values) {
        return this == PING_PONG && "virtual".equals(values.get(LabSetting.BETWEEN.name()));
    }
}
