package dev.throttlelab.cli;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.watch.WatchConditions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say under which conditions a recording of samples was made. */
final class SamplesOptions {
    private static final int MAX_CORES = 1024;

    @Option(names = "--cpus", paramLabel = "X", description = "The limit that --samples were recorded under, or none.")
    private @Nullable String cpus;

    @Option(names = "--period", paramLabel = "TIME", description = "Their period; 100ms by default.")
    private String period = "100ms";

    @Option(names = "--cores", paramLabel = "N", description = "The CPUs that they could run on, as nproc prints them.")
    private @Nullable Integer cores;

    @Option(names = "--kernel", paramLabel = "RELEASE", description = "Their kernel, as uname -r prints it.")
    private String kernel = "";

    WatchConditions conditions() {
        if (cpus == null) {
            throw new BadPlanException(
                    "--samples needs the limit that they were recorded under, such as --cpus 0.5 or --cpus none");
        }
        if (cores == null) {
            throw new BadPlanException(
                    "--samples needs --cores, since freezes depend on it: what nproc prints where they were recorded");
        }
        boolean unlimited = cpus.equalsIgnoreCase("none");
        if (!unlimited && !kernel.matches("\\d+\\.\\d+.*")) {
            throw new BadPlanException(
                    "--samples needs --kernel, since kernels count throttled time differently: what uname -r prints where they were recorded, such as 6.8.0");
        }
        Duration length = WatchCommand.read("--period", period, Units::duration);
        if (length.toMillis() < 1 || length.toNanos() > 1_000_000_000 || cores < 1 || cores > MAX_CORES) {
            throw new BadPlanException("--period takes 1ms to 1s, and --cores 1 to " + MAX_CORES);
        }
        Limits limits = Limits.ofQuota(unlimited ? null : WatchCommand.read("--cpus", cpus, Units::cpus), length, null);
        return new WatchConditions(
                CgroupLimits.ofQuota(limits.quotaMicros(), limits.periodMicros(), null),
                cores,
                Host.DEFAULT_TICK_NANOS,
                kernel);
    }
}
