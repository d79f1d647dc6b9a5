package dev.throttlelab.cli;

import dev.throttlelab.agent.cgroup.Host;
import dev.throttlelab.agent.wire.Machine;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.plan.Cluster;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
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
                + Numerals.count(machine.cpus().size(), "CPU") + " on "
                + Numerals.count(machine.cores().size(), "core") + ", " + machine.cpuModel());
        double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
        if (load > machine.cpus().size() / 2.0) {
            out.println(
                    "  Its load average is " + Numerals.brief(load) + "; other work will show up in the latencies.");
        }
        boolean any = false;
        try (Session session = new Session(Terminal.console(spec)::say)) {
            for (Runtimes.Kind kind : List.of(Runtimes.Kind.DOCKER, Runtimes.Kind.LOCAL, Runtimes.Kind.KUBERNETES)) {
                try (TargetRuntime runtime = where.runtimes(session).open(kind, Cluster.DEFAULT)) {
                    out.println(kind + ": ready (" + runtime.describe() + ")");
                    any = true;
                } catch (RuntimeFault e) {
                    out.println(e.reason());
                }
            }
        }
        return any ? Exit.OK : Exit.UNMEASURED;
    }
}
