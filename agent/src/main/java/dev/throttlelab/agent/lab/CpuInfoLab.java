package dev.throttlelab.agent.lab;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import dev.throttlelab.api.lab.LabSettings;
import dev.throttlelab.api.protocol.LabOutcome;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;

/** How many processors does a JVM think it has under these limits, and what does it size by that? */
final class CpuInfoLab implements Lab {

    private static final List<String> COLLECTORS = List.of("Serial", "Parallel", "G1", "Z", "Shenandoah");

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        CpuAllowance allowance = CpuAllowance.ofSelf();
        return () -> outcome(Runtime.getRuntime().availableProcessors(), allowance, override(settings));
    }

    static LabOutcome outcome(int processors, CpuAllowance allowance, OptionalLong override) {
        long expected = override.orElse((long) Math.ceil(allowance.cpusFor(Integer.MAX_VALUE)));
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put("cpuset", (double) allowance.cpuset().size());
        LabOutcomeBuilder notes = new LabOutcomeBuilder()
                .figure("processors", processors, (double) expected)
                .figure("cpuset_cpus", allowance.cpuset().size());
        Double quota = allowance.quotaCpus();
        if (quota != null) {
            notes.figure("quota_cpus", quota);
            bars.put("quota", quota);
        }
        bars.put("seen by the JVM", (double) processors);
        String collector = collector();
        String rule = override.isPresent() ? "the override" : "the smaller of the cpuset and the quota, rounded up,";
        return notes.figure("common_pool_threads", ForkJoinPool.getCommonPoolParallelism())
                .fact("limit", allowance.describe())
                .fact("collector", collector)
                .fact("java", Runtime.version().toString())
                .series("CPUs", "CPUs", bars)
                .higherIsBetter(
                        "processors",
                        "On %s the JVM sees %s, %s, and its collector is %s."
                                .formatted(
                                        allowance.describe(),
                                        LabNumbers.count(processors, "processor"),
                                        processors == expected
                                                ? "as " + rule + " predicts"
                                                : "though " + rule + " predicts " + expected,
                                        collector));
    }

    private static OptionalLong override(Map<String, String> settings) {
        return settings.containsKey(LabSettings.PROCESSORS.name())
                ? OptionalLong.of(LabSettings.number(settings, LabSettings.PROCESSORS))
                : OptionalLong.empty();
    }

    private static String collector() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : COLLECTORS) {
            Optional<VMOption> option = option(jvm, "Use" + name + "GC");
            if (option.isPresent() && Boolean.parseBoolean(option.get().getValue())) {
                return option.get().getOrigin() == VMOption.Origin.ERGONOMIC ? name : name + " (set by an option)";
            }
        }
        return ManagementFactory.getGarbageCollectorMXBeans().get(0).getName();
    }

    private static Optional<VMOption> option(HotSpotDiagnosticMXBean jvm, String name) {
        try {
            return Optional.of(jvm.getVMOption(name));
        } catch (IllegalArgumentException notInThisBuild) {
            return Optional.empty();
        }
    }
}
