package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.trial.Validity;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialPhase;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.local.LocalRuntime;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Shell;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Faults in the middle of a real trial. Each ends it with its cause, and the next trial is clean. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TrialFaultsIT {
    private static final Cell CELL = SweepSourceTest.plan("""
            target: {burn: 1ms}
            limits: {cpus: 1}
            load: {rate: 50, duration: 3s, warmup: 0s, timeout: 1s}
            """).cells().get(0);

    private Session session;
    private LocalRuntime runtime;

    @BeforeAll
    void open() {
        Needs.cgroups();
        session = new Session(System.err::println);
        runtime = new LocalRuntime(session);
    }

    @AfterAll
    void theNextTrialIsClean() {
        if (runtime != null) {
            try {
                Measurement measured = measurement(during(() -> {}));
                assertThat(measured.drivers().get(0).total()).isEqualTo(new RequestCounts(150, 150, 0, 0, 0));
                assertThat(measured.drivers().get(0).exhausted()).isEmpty();
            } finally {
                runtime.close();
                session.close();
            }
        }
    }

    @Test
    void aTargetThatDies() {
        assertThat(reasons(during(() -> agent("serve").destroyForcibly()))).contains("the target exited with code 137");
    }

    @Test
    void aTargetThatHangs() {
        assertThat(reasons(during(() -> Shell.sh("kill -STOP $1", agent("serve").pid()))))
                .contains("the target hung");
    }

    @Test
    void aDriverThatDies() {
        assertThat(reasons(during(() -> agent("control").destroyForcibly()))).startsWith("the driver was lost");
    }

    @Test
    @Tag("long")
    void aDriverThatHangsIsRemoved() {
        AtomicReference<ProcessHandle> driver = new AtomicReference<>();
        assertThat(reasons(during(() -> {
                    driver.set(agent("control"));
                    Shell.sh("kill -STOP $1", driver.get().pid());
                })))
                .startsWith("the driver was lost");
        Shell.await("it is killed", () -> !driver.get().isAlive());
    }

    @Test
    void aDriverThatStallsMakesTheTrialInvalid() {
        assertThat(invalidity(during(() -> Shell.sh(
                        "kill -STOP $1; sleep 1; kill -CONT $1",
                        agent("control").pid()))))
                .contains("the driver fell behind");
    }

    @Test
    void aLimitThatDoesNotHoldMakesTheTrialInvalid() {
        assertThat(invalidity(during(() -> {
                    Path cgroup = Cgroup.of(CgroupLocator.process(agent("serve").pid()))
                            .cpuFolder();
                    Shell.sh(
                            "cd \"$1\"; if [ -e cpu.max ]; then echo max > cpu.max; else echo -1 > cpu.cfs_quota_us; fi",
                            cgroup);
                })))
                .contains("the CPU quota was not applied");
    }

    @Test
    void aDriverOutOfDescriptorsMakesTheTrialInvalid() {
        Needs.programs("prlimit");
        // While the target is stopped, each request needs a new connection.
        assertThat(invalidity(during(() ->
                        Shell.sh("""
                was=$(prlimit --pid $1 --nofile --output SOFT --noheadings --raw)
                prlimit --pid $1 --nofile=$(($(ls /proc/$1/fd | wc -l) + 5)):
                kill -STOP $2; sleep 0.8; kill -CONT $2
                prlimit --pid $1 --nofile=$was:
                """, agent("control").pid(), agent("serve").pid()))))
                .contains("the driver ran out of file descriptors");
    }

    /** Runs a trial, and does the harm at the first news from its window. */
    private TrialOutcome during(Runnable harm) {
        AtomicInteger news = new AtomicInteger();
        return new TrialRunner(runtime, Secrets.NONE)
                .run(List.of(new Window(CELL, 0)), Slot.ANYWHERE, (phase, p99) -> {
                    if (phase == TrialPhase.MEASURING && news.incrementAndGet() == 2) {
                        harm.run();
                    }
                })
                .get(0);
    }

    private static ProcessHandle agent(String role) {
        return ProcessHandle.current()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("agent.jar " + role))
                .findAny()
                .orElseThrow();
    }

    private static String reasons(TrialOutcome outcome) {
        assertThat(outcome).isInstanceOf(TrialOutcome.Failed.class);
        return String.join("\n", ((TrialOutcome.Failed) outcome).reasons());
    }

    private static Measurement measurement(TrialOutcome outcome) {
        assertThat(outcome).isInstanceOf(TrialOutcome.Measured.class);
        return ((TrialOutcome.Measured) outcome).measurement();
    }

    private static String invalidity(TrialOutcome outcome) {
        return String.join("\n", Diagnostic.messages(Validity.check(CELL, measurement(outcome)), Severity.ERROR));
    }
}
