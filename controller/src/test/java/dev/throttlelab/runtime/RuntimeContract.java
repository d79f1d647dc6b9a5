package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.analysis.trial.Validity;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.store.result.WarmupResult;
import dev.throttlelab.testing.Shell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What every runtime must do, with real processes under real limits. Bounds are wide, since the machine may be busy. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class RuntimeContract {
    private Session session;
    private TargetRuntime runtime;

    /** Skips the tests where the runtime is not to be had. Its replicas must be able to share one machine. */
    protected abstract TargetRuntime open(Session session);

    /** The targets, by any name, that this session still has. */
    protected abstract List<String> targetsOf(Session session);

    @BeforeAll
    void openRuntime() {
        session = new Session(System.err::println);
        runtime = open(session);
    }

    @AfterAll
    void closeRuntime() {
        if (runtime != null) {
            runtime.close();
        }
        session.close();
    }

    @AfterEach
    void noTargetOutlivesItsTrial() {
        Shell.await("the targets are removed", () -> targetsOf(session).isEmpty());
    }

    @Test
    void aQuotaIsReadBackAndThrottles() {
        Measurement measured = measure("""
                target: {burn: 60ms, threads: 2}
                limits: {cpus: 0.3, memory: 256MiB}
                load: {rate: 3, arrivals: constant, duration: 3s, warmup: 0s}
                """);

        assertThat(measured.drivers().get(0).total()).isEqualTo(new RequestCounts(9, 9, 0, 0, 0));
        ProbeResult probe = measured.probes().get(0);
        assertThat(probe.limits().quotaMicros()).isEqualTo(30_000);
        assertThat(probe.limits().periodMicros()).isEqualTo(100_000);
        assertThat(probe.limits().memoryBytes()).isEqualTo(256L << 20);
        assertThat(probe.window().get(Counter.THROTTLED_PERIODS)).isBetween(1L, 31L);
        assertThat(probe.frozen().totalNanos()).isBetween(1L, measured.windowNanos());
        // A valid window's first reading may be 100 ms late, and so miss the request that is due as it opens.
        assertThat((probe.window().usageNanos() + probe.drainUsageNanos()) / 9e6)
                .as("CPU ms a request, without start-up")
                .isBetween(59.0 * 8 / 9, 90.0);
        assertThat(probe.startup().usageNanos()).isPositive();
        assertThat(probe.voluntarySwitches()).isPositive();
        assertThat(probe.threads().get(0).cpuNanos()).isGreaterThan(400_000_000);
        assertThat(probe.peakMemoryBytes()).isBetween(10L << 20, 256L << 20);
        assertThat(measured.tail().slowest()).hasSize(9).anyMatch(request -> request.frozenNanos() > 0);
    }

    @Test
    void severalWindowsShareOneStartAndEachHasItsOwnQuota() {
        Plan plan = plan("""
            target: {burn: 40ms, threads: 1}
            limits: {cpus: [0.6, 0.2]}
            load: {rate: 3, arrivals: constant, duration: 2s, warmup: 0s}
            """);
        List<Window> windows =
                plan.cells().stream().map(cell -> new Window(cell, 0)).toList();

        List<ProbeResult> probes = new TrialRunner(runtime, plan.secrets())
                .run(windows, Slot.ANYWHERE, (phase, p99) -> {}).stream()
                        .map(outcome -> assertThat(outcome)
                                .asInstanceOf(InstanceOfAssertFactories.type(TrialOutcome.Measured.class))
                                .actual()
                                .measurement()
                                .probes()
                                .get(0))
                        .toList();

        assertThat(probes).extracting(probe -> probe.limits().quotaMicros()).containsExactly(60_000L, 20_000L);
        assertThat(probes.get(1).startup()).isEqualTo(probes.get(0).startup());
        assertThat(probes.get(1).frozen().totalNanos())
                .isGreaterThan(probes.get(0).frozen().totalNanos());
    }

    @Test
    @Tag("long")
    protected void anAutomaticWarmupLiftsTheQuotaAndPutsItBack() {
        Measurement measured = measure("""
                target: {burn: 5ms}
                limits: {cpus: 0.2}
                load: {rate: 20, arrivals: constant, warmup: auto, max_warmup: 8s, duration: 500ms}
                """);

        WarmupResult warmup = requireNonNull(measured.autoWarmup());
        assertThat(warmup.lifted()).isTrue();
        assertThat(warmup.requests()).isGreaterThanOrEqualTo(80);
        assertThat(measured.probes().get(0).limits().quotaMicros()).isEqualTo(20_000);
        assertThat(measured.drivers().get(0).total()).isEqualTo(new RequestCounts(10, 10, 0, 0, 0));
    }

    @Test
    protected void severalDriversShareOneScheduleOverSeveralReplicas() {
        Measurement measured = measure("""
                target: {burn: 10ms, replicas: 2}
                load:
                  stages: [{rate: 16, for: 500ms}, {rate: 0, for: 700ms}, {to: 80, for: 800ms}]
                  arrivals: bursts
                  burst_size: 2
                  warmup: auto
                  max_warmup: 1s
                  agents: 2
                """);

        assertThat(measured.autoWarmupNanos()).isGreaterThanOrEqualTo(1_000_000_000L);

        assertThat(measured.drivers())
                .extracting(DriverResult::total)
                .containsExactly(new RequestCounts(20, 20, 0, 0, 0), new RequestCounts(20, 20, 0, 0, 0));
        assertThat(measured.drivers())
                .allSatisfy(driver -> assertThat(driver.seconds())
                        .flatExtracting(DriverResult.Second::parts)
                        .extracting(DriverResult.Second::ok)
                        .containsExactly(4L, 0L, 0L, 16L));
        assertThat(measured.probes()).hasSize(2).allSatisfy(probe -> {
            assertThat(probe.seconds())
                    .flatExtracting(ProbeResult.Second::parts)
                    .hasSize(4);
            assertThat(probe.window().usageNanos() + probe.drainUsageNanos()).isBetween(190_000_000L, 390_000_000L);
            assertThat(probe.limits().quotaMicros()).isNull();
            assertThat(probe.frozen()).isNull();
        });
    }

    @Test
    protected void twoBusyGroupsShareTheCpusByTheirRequestsAndTheStartupQuotaGivesWay() {
        String text = """
                target: {burn: 1ms, neighbor: {threads: %d}}
                limits: {request: 0.3, startup_cpus: 1, cpus: 2}
                contention: {request: 0.1}
                load: {rate: 2, duration: 2s, warmup: 0s}
                """.formatted(Runtime.getRuntime().availableProcessors());
        Measurement measured = measure(text);

        CgroupLimits own = measured.probes().get(0).limits();
        TenantResult tenants = measured.tenants().get(0);
        assertThat(own.quotaMicros()).isEqualTo(200_000);
        assertThat(Validity.check(cell(text), measured))
                .extracting(Diagnostic::code)
                .doesNotContain(TrialCode.LIMIT_NOT_APPLIED);
        assertThat(tenants.limits().weight()).isLessThan(own.weight());
        assertThat(tenants.usageNanos()).isPositive();
        if (own.cpuset().size() <= 2) {
            assertThat((double) measured.probes().get(0).window().usageNanos() / tenants.usageNanos())
                    .isBetween(1.6, 6.0);
        }
    }

    @Test
    void aLabRunsUnderItsLimitAndItsCountersCoverTheRunAlone() {
        Measurement measured = measure("""
                lab: {kind: spin, threads: 2, duration: 1s}
                limits: {cpus: 0.5}
                """);

        assertThat(measured.lab().figures().get("iterations")).isPositive();
        assertThat(measured.probes().get(0).window().usageNanos())
                .isPositive()
                .isLessThan(measured.windowNanos() / 2 + 120_000_000);
        assertThat(measured.windowNanos()).isBetween(1_000_000_000L, 5_000_000_000L);
    }

    @Test
    void removingOrphansLeavesALiveRunAlone() {
        Cell cell = cell("{target: {burn: 1ms}, load: {rate: 1}}");
        try (Deployment deployment = runtime.deploy(cell, Slot.ANYWHERE)) {
            assertThat(deployment.startTargets()).hasSize(1);
            runtime.removeOrphans();

            assertThat(targetsOf(session)).isNotEmpty();
            deployment.checkAlive();
        }
    }

    @Test
    void theQuotaOfEveryReplicaChangesInPlace() {
        assertThat(limitsAfter("{}", "{cpus: 0.4}", "{cpus: 0.25}", "{cpus: 0.5}"))
                .extracting(CgroupLimits::quotaMicros, CgroupLimits::periodMicros)
                .containsExactly(tuple(40_000L, 100_000L), tuple(25_000L, 100_000L), tuple(50_000L, 100_000L));
    }

    @Test
    protected void aQuotaIsRemovedOrGivenAnotherPeriodInPlaceExceptOnACluster() {
        if (runtime.isCluster()) {
            assertThatThrownBy(() -> limitsAfter("{cpus: 0.5}", "{}"))
                    .hasMessageContaining("cannot remove the CPU limit");
            assertThatThrownBy(() -> limitsAfter("{cpus: 0.5}", "{cpus: 0.5, period: 20ms}"))
                    .hasMessageContaining("cannot change limits.period");
        } else {
            assertThat(limitsAfter("{cpus: 0.5}", "{}", "{cpus: 0.5, period: 20ms}", "{cpus: 1}"))
                    .extracting(CgroupLimits::quotaMicros, CgroupLimits::periodMicros)
                    .containsExactly(tuple(null, 100_000L), tuple(10_000L, 20_000L), tuple(100_000L, 100_000L));
        }
    }

    @Test
    void memoryDoesNotChangeInPlace() {
        assertThatThrownBy(() -> limitsAfter("{memory: 256MiB}", "{memory: 512MiB}"))
                .isInstanceOf(RuntimeFault.class)
                .hasMessage("this runtime cannot change limits.memory of target while the target runs");
    }

    /** Starts two replicas under the first limits, and gives what both their cgroups hold after each change. */
    protected List<CgroupLimits> limitsAfter(String first, String... changes) {
        String plan = "{target: {burn: 1ms, replicas: 2}, load: {rate: 1}, limits: %s}";
        try (Deployment deployment = runtime.deploy(cell(plan.formatted(first)), Slot.ANYWHERE)) {
            List<Replica> replicas = deployment.startTargets().toList();
            List<CgroupLimits> read = new ArrayList<>();
            for (String change : changes) {
                deployment.setLimits(
                        Service.TARGET,
                        plan(plan.formatted(change)).cells().get(0).limits());
                List<CgroupLimits> each = replicas.stream()
                        .map(Replica::probe)
                        .map(probe -> probe.agent()
                                .call(Route.INSPECT, probe.cgroup())
                                .limits())
                        .toList();
                assertThat(each).containsExactly(each.get(0), each.get(0));
                read.add(each.get(0));
            }
            return read;
        }
    }

    protected TargetRuntime runtime() {
        return runtime;
    }

    protected static Plan plan(String text) {
        return PlanReader.read(text, Path.of("plan.yaml"), List.of(), Map.of("SECRET", "hunter2"));
    }

    protected TrialOutcome run(String text) {
        return new TrialRunner(runtime, plan(text).secrets())
                .run(List.of(new Window(cell(text), 0)), Slot.ANYWHERE, (phase, p99) -> {})
                .get(0);
    }

    protected Measurement measure(String text) {
        TrialOutcome outcome = run(text);
        assertThat(outcome).isInstanceOf(TrialOutcome.Measured.class);
        return ((TrialOutcome.Measured) outcome).measurement();
    }

    /** The reasons of a trial that must fail. */
    protected String failure(String text) {
        TrialOutcome outcome = run(text);
        assertThat(outcome).isInstanceOf(TrialOutcome.Failed.class);
        return String.join("\n", ((TrialOutcome.Failed) outcome).reasons());
    }

    private Cell cell(String text) {
        Cell cell = plan(text).cells().get(0);
        assertThat(runtime.refusals(cell)).isEmpty();
        runtime.prepare(List.of(cell));
        return cell;
    }
}
