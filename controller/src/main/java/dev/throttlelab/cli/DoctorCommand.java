package dev.throttlelab.cli;

import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.input.compose.ComposeCommand;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.text.NumberFormats;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.util.EnumSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        description = "Says which runtimes work here, and what the others need. Exits 3 if none does.")
final class DoctorCommand extends Verb {
    @Mixin
    private final RuntimeFactory runtimes = new RuntimeFactory();

    @Override
    public Integer call() {
        PrintWriter out = stdout();
        Machine machine = Host.describe();
        out.println("throttlelab " + Throttlelab.VERSION + " on " + machine.jvm());
        out.println("machine: " + machine.kernel() + ", "
                + (machine.cgroupVersion() == null ? "no cgroups" : "cgroup v" + machine.cgroupVersion()) + ", "
                + NumberFormats.count(machine.cpus().size(), "CPU") + " on "
                + NumberFormats.count(machine.cores().size(), "core") + ", " + machine.cpuModel());
        double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
        if (load > machine.cpus().size() / 2.0) {
            out.println("  Its load average is " + NumberFormats.brief(load)
                    + "; other work will show up in the latencies.");
        }
        boolean anyReady = false;
        try (Session session = newSession()) {
            for (RuntimeKind kind : EnumSet.complementOf(EnumSet.of(RuntimeKind.AUTO))) {
                try (TargetRuntime runtime = runtimes.open(session, kind, ClusterSettings.DEFAULT)) {
                    out.println(kind + ": ready (" + runtime.describe() + ")");
                    if (kind == RuntimeKind.DOCKER) {
                        out.println(ComposeCommand.version(System.getenv())
                                .map(version -> "  Compose " + version + " is there for target.compose.")
                                .orElse("  For target.compose, " + ComposeCommand.MISSING));
                    }
                    anyReady = true;
                } catch (RuntimeFault e) {
                    out.println(e.reason());
                }
            }
        }
        return anyReady ? ExitCode.OK : ExitCode.UNMEASURED;
    }
}
