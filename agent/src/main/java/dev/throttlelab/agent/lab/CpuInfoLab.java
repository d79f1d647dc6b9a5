package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.count;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.api.protocol.LabOutcome;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;

/** How many processors does a JVM think it has under these limits, and what does it size by that? */
final class CpuInfoLab implements Lab {

    private static final List<String> COLLECTORS = List.of("Serial", "Parallel", "G1", "Z", "Shenandoah");

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) {
        CpuAllowance allowance = CpuAllowance.ofSelf();
        OptionalLong override = Stream.ofNullable(settings.get(LabSetting.PROCESSORS.name()))
                .mapToLong(Long::parseLong)
                .findFirst();
        return () -> outcome(Runtime.getRuntime().availableProcessors(), allowance, override);
    }

    static LabOutcome outcome(int processors, CpuAllowance allowance, OptionalLong override) {
        long expected = override.orElse((long) Math.ceil(allowance.cpusFor(Integer.MAX_VALUE)));
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put("cpuset", (double) allowance.cpuset().size());
        LabOutcomeBuilder builder = new LabOutcomeBuilder()
                .figure("processors", processors, (double) expected)
                .figure("cpuset_cpus", allowance.cpuset().size());
        Double quota = allowance.quotaCpus();
        if (quota != null) {
            builder.figure("quota_cpus", quota);
            bars.put("quota", quota);
        }
        bars.put("seen by the JVM", (double) processors);
        String collector = collector();
        String rule = override.isPresent() ? "the override" : "the smaller of the cpuset and the quota, rounded up,";
        String verdict =
                processors == expected ? "as " + rule + " predicts" : "though " + rule + " predicts " + expected;
        String finding = "On %s the JVM sees %s, %s, and its collector is %s."
                .formatted(allowance.describe(), count(processors, "processor"), verdict, collector);
        return builder.figure("common_pool_threads", ForkJoinPool.getCommonPoolParallelism())
                .fact("limit", allowance.describe())
                .fact("collector", collector)
                .fact("java", Runtime.version().toString())
                .series("CPUs", "CPUs", bars)
                .higherIsBetter("processors", finding);
    }

    private static String collector() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : COLLECTORS) {
            try {
                VMOption option = jvm.getVMOption("Use" + name + "GC");
                if (Boolean.parseBoolean(option.getValue())) {
                    return option.getOrigin() == VMOption.Origin.ERGONOMIC ? name : name + " (set by an option)";
                }
            } catch (IllegalArgumentException e) {
                // This build of the JVM lacks that collector.
            }
        }
        return ManagementFactory.getGarbageCollectorMXBeans().get(0).getName();
    }
}
