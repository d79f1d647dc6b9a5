package dev.throttlelab.runtime.local;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.runtime.OwnerProcess;
import dev.throttlelab.runtime.RuntimeContract;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;

class LocalRuntimeIT extends RuntimeContract {
    @Override
    protected TargetRuntime open(Session session) {
        Needs.cgroups();
        return new LocalRuntime(session);
    }

    @Override
    protected List<String> targetsOf(Session session) {
        return Shell.sh(
                        "find /sys/fs/cgroup -type d -name \"throttlelab-$1-*\" 2>/dev/null || true",
                        OwnerProcess.self())
                .lines()
                .toList();
    }

    /** Without the tag, so that every build has it on one runtime. */
    @Test
    @Override
    protected void anAutomaticWarmupLiftsTheQuotaAndPutsItBack() {
        super.anAutomaticWarmupLiftsTheQuotaAndPutsItBack();
    }

    @Test
    void cpusetPeriodAndBurstAreApplied() {
        String text = """
                target: {burn: 1ms}
                limits: {cpus: 0.8, cpuset: 0, period: 20ms, burst: 5ms}
                load: {rate: 10, duration: 1s, warmup: 0s}
                """;
        List<String> refusals = runtime().refusals(plan(text).cells().get(0));
        assumeTrue(refusals.isEmpty(), refusals::toString);

        CgroupLimits limits = measure(text).probes().get(0).limits();

        assertThat(List.of(limits.quotaMicros(), limits.periodMicros(), limits.burstMicros()))
                .containsExactly(16_000L, 20_000L, 5_000L);
        assertThat(limits.cpuset()).hasToString("0");
    }

    @Test
    void aQuotaFallsBelowItsOldBurstAndABurstRisesAboveItsOldQuotaInPlace() {
        String first = "{cpus: 0.8, burst: 60ms}";
        List<String> refusals = runtime()
                .refusals(plan("{target: {burn: 1ms}, load: {rate: 1}, limits: " + first + "}")
                        .cells()
                        .get(0));
        assumeTrue(refusals.isEmpty(), refusals::toString);

        assertThat(limitsAfter(first, "{cpus: 0.2, burst: 10ms}", "{cpus: 1, burst: 90ms}", "{cpus: 0.1}"))
                .extracting(CgroupLimits::quotaMicros, limits -> requireNonNullElse(limits.burstMicros(), 0L))
                .containsExactly(tuple(20_000L, 10_000L), tuple(100_000L, 90_000L), tuple(10_000L, 0L));
    }

    @Test
    void aCommandStartsInsideItsCgroupAndItsLastLinesKeepNoSecret() {
        assertThat(failure("""
                target:
                  command: [sh, -c, 'grep -o -m1 throttlelab- /proc/self/cgroup; echo "key $KEY"; exit 7']
                  env: {KEY: '${SECRET}'}
                limits: {cpus: 0.5}
                load: {rate: 1}
                """))
                .isEqualTo("the target exited with code 7; its last lines: throttlelab- | key ${SECRET}");
    }

    @Test
    void aCommandThatNeverListensFailsAtItsTimeout() {
        assertThat(failure("{target: {command: sleep 600, ready_timeout: 1s}, load: {rate: 1}}"))
                .contains("the target was not ready", "within 1.0 s");
    }

    @Test
    void aCommandKilledForMemorySaysSo() {
        assertThat(failure("{target: {command: tail /dev/zero}, limits: {memory: 16MiB}, load: {rate: 1}}"))
                .contains("too much memory");
    }
}
