package dev.throttlelab.cli;

import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.text.NumberFormats;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** The verb {@code doctor}. */
@CommandLine.Command(
        name = "doctor",
        description = "Says which runtimes work here, and what the others need. Exits 3 if none does.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DoctorCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Mixin
    private RuntimeOptions where;

    @Override
    public Integer call() {
        PrintWriter out = spec.commandLine().getOut();
        Machine machine = Host.describe();
        out.println("throttlelab " + Throttlelab.Version.number() + " on " + machine.jvm());
        out.println("machine: " + machine.kernel() + ", "
                + (machine.cgroupVersion() == null ? "no cgroups" : "cgroup v" + machine.cgroupVersion()) + ", "
                + NumberFormats.count(machine.cpus().size(), "CPU") + " on "
                + NumberFormats.count(machine.cores().size(), "core") + ", " + machine.cpuModel());
        double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
        if (load > machine.cpus().size() / 2.0) {
            out.println("  Its load average is " + NumberFormats.brief(load)
                    + "; other work will show up in the latencies.");
        }
        boolean any = false;
        try (Session session = new Session(Terminal.console(spec)::say)) {
            for (RuntimeFactory.Kind kind :
                    List.of(RuntimeFactory.Kind.DOCKER, RuntimeFactory.Kind.LOCAL, RuntimeFactory.Kind.KUBERNETES)) {
                try (TargetRuntime runtime = where.runtimes(session).open(kind, ClusterSettings.DEFAULT)) {
                    out.println(kind + ": ready (" + runtime.describe() + ")");
                    any = true;
                } catch (RuntimeFault e) {
                    out.println(e.reason());
                }
            }
        }
        return any ? ExitCode.OK : ExitCode.UNMEASURED;
    }
}
