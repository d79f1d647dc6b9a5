package dev.throttlelab.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.local.LocalRuntime;
import org.junit.jupiter.api.Assumptions;

/** Skips a test, with the reason, where the machine lacks what it needs. */
public final class Needs {
    private Needs() {}

    public static void docker() {
        assumeTrue(Shell.succeeds("docker info"), "no Docker engine answers");
    }

    public static void compose() {
        assumeTrue(Shell.succeeds("docker compose version"), "Docker Compose is not installed");
    }

    public static void cgroups() {
        try (Session session = new Session(line -> {})) {
            new LocalRuntime(session).close();
        } catch (RuntimeFault e) {
            Assumptions.abort("no cgroup can be made: " + e.reason());
        }
    }

    public static void programs(String... names) {
        for (String name : names) {
            assumeTrue(Shell.succeeds("PATH=$PATH:/usr/sbin command -v " + name), name + " is not installed");
        }
    }
}
