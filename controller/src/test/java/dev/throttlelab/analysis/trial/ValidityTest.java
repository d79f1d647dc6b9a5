package dev.throttlelab.analysis.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.InlinePlans;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Status;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidityTest {
    private static SyntheticTrial trial() {
        return SyntheticTrial.of("cpus=0.5").ok(500, 10);
    }

    private static List<Diagnostic> judge(String limits, SyntheticTrial trial) {
        Cell cell = PlanReader.read(
                        "{target: {burn: 5ms}, load: {rate: 50}, limits: {" + limits + "}}",
                        Path.of("plan.yaml"),
                        List.of(),
                        Map.of())
                .cells()
                .get(0);
        return Validity.check(cell, trial.measurement());
    }

    private static void assertInvalid(List<Diagnostic> judgement, String reason) {
        assertThat(Validity.status(judgement)).isEqualTo(Status.INVALID);
        assertThat(Diagnostic.messages(judgement, Severity.ERROR))
                .singleElement()
                .asString()
                .contains(reason);
    }

    @Test
    void aTrialUnderItsLimitsIsValid() {
        assertThat(judge("cpus: 0.5", trial())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cpus: 1 | CPU quota was not applied: asked for 100 ms, the cgroup has 50 ms",
                "cpus: none | CPU quota was not applied: asked for none",
                "cpus: 1, period: 50ms | period was not applied",
                "cpus: 0.5, burst: 20ms | burst was not applied",
                "cpus: 0.5, cpuset: 0 | cpuset was not applied",
                "cpus: 0.5, memory: 64MiB | memory limit was not applied"
            })
    void aLimitThatWasNotAppliedMakesItInvalid(String limits, String reason) {
        assertInvalid(judge(limits, trial()), reason);
    }

    @Test
    void soDoesOneThatIsMissingUnreadOrNotEnforced() {
        assertInvalid(judge("cpus: 0.5", trial().setting("limits.cpus", "none")), "the cgroup has none");
        assertInvalid(judge("cpus: 0.5", trial().replicas(0)), "could not be read back");
        assertInvalid(judge("cpus: 0.5", trial().cpuPerRequestMs(20)), "not enforced: the target used 1 CPU of 0.5");
    }

    @Test
    void amongSeveralServicesTheOneAtFaultIsNamed() {
        Cell cell = PlanReader.read(
                        "{target: {image: web, port: 80, services: {db: {image: db}}}, load: {rate: 50}, limits: {cpus: 0.5}}",
                        Path.of("plan.yaml"),
                        List.of(),
                        Map.of())
                .cells()
                .get(0);
        String name = cell.services().get(0).name();
        SyntheticTrial trial = trial().cpuPerRequestMs(20)
                .applied(new CgroupLimits(2, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), 64L << 20, null, null));

        assertThat(Diagnostic.messages(Validity.check(cell, trial.measurement())))
                .anyMatch(message -> message.startsWith("the CPU limit of " + name + " was accepted but not enforced"))
                .anyMatch(message -> message.startsWith("the service " + name + " had a memory limit of 64 MiB"));
        SyntheticTrial held =
                trial().applied(new CgroupLimits(2, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), null, 0.3, null));
        assertInvalid(Validity.check(cell, held.measurement()), "a parent cgroup of " + name + " allows only 0.3 CPUs");
        assertInvalid(Validity.check(cell, trial().replicas(0).measurement()), "the limits of " + name + " could not");
    }

    @Test
    void aParentMattersOnlyWhenItIsTighter() {
        assertInvalid(
                judge(
                        "cpus: 0.5",
                        trial().applied(new CgroupLimits(
                                2, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), null, 0.3, null))),
                "a parent cgroup allows only 0.3 CPUs");
        assertThat(judge(
                        "cpus: 0.5",
                        trial().applied(new CgroupLimits(
                                2, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), null, 2.0, null))))
                .isEmpty();
    }

    @Test
    void aTighterParentsFreezesAreNotTakenForNoThrottling() {
        CellSummary cell = RunSummarizer.of(SyntheticRun.of(trial().throttled(0.02, 0.5)
                                .applied(new CgroupLimits(
                                        2, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), null, 0.3, null)))
                        .goals("throttled < 5%")
                        .build())
                .cells()
                .get(0);

        assertThat(cell.goals())
                .containsExactly(new CellSummary.GoalResult("throttled < 5%", null, false, false, null));
        assertThat(cell.warnings())
                .anyMatch(warning -> warning.startsWith("the quota of a parent cgroup (0.3 CPUs) froze"));
    }

    @ParameterizedTest
    @CsvSource({"6, 20, INVALID", "6, 30, VALID", "4, 5, VALID"})
    void lagMustPassBothFiveMillisecondsAndAQuarterOfP99(double lagMs, double latencyMs, Status status) {
        List<Diagnostic> judgement = judge(
                "cpus: 0.5", SyntheticTrial.of("cpus=0.5").ok(500, latencyMs).lagMs(lagMs));

        assertThat(Validity.status(judgement)).isEqualTo(status);
        assertThat(Diagnostic.messages(judgement, Severity.WARNING))
                .singleElement()
                .asString()
                .contains("lag");
    }

    @ParameterizedTest
    @CsvSource({
        "0.1, 1, errors < 1%, VALID",
        "0.1, 1, p99 < 100ms, VALID",
        "0.1, 1, p99 < 30ms, INVALID",
        "0.6, 1, errors < 1%, INVALID",
        "0.1, 0, errors < 1%, INVALID"
    })
    void inAGateAFewLateSendsMatterOnlyToAGoalOrWithoutCounters(double share, int probes, String goal, Status status) {
        Plan plan = InlinePlans.read("target: {burn: 5ms}\nload: {rate: 50}\ngoals: [" + goal + "]");
        Measurement measured = SyntheticTrial.of("cpus=none")
                .ok(500, 20)
                .replicas(probes)
                .lagMs(10)
                .laggingShare(share)
                .measurement();
        Cell cell = plan.cells().get(0);

        assertInvalid(Validity.check(cell, measured), "fell behind");
        assertThat(Validity.status(Validity.checkPaired(cell, measured, plan.goals())))
                .isEqualTo(status);
    }

    @Test
    void aDriverThatRanOutMakesItInvalidButFailedRequestsAreData() {
        assertInvalid(judge("cpus: 0.5", trial().exhausted("ports")), "the driver ran out of ports");
        assertThat(judge("cpus: 0.5", trial().failed(100, "connect")))
                .extracting(Diagnostic::code)
                .containsExactly(TrialCode.REQUESTS_FAILED);
    }
}
