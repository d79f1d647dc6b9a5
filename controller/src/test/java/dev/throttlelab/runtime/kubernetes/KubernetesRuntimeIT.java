package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeContract;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.result.Measurement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The contract, under {@code docker/role.yaml} and the {@code restricted} Pod Security level. */
class KubernetesRuntimeIT extends RuntimeContract {
    @AutoClose
    private TestNamespace namespace;

    @Override
    protected TargetRuntime open(Session session) {
        namespace = new TestNamespace("restricted");
        return namespace.runtime(
                session, new ClusterSettings(Map.of(), Map.of(), List.of(), List.of(), true, false, null));
    }

    @Test
    @Tag("long")
    void twoDriversShareJourneysThatGoOnFromTheWarmUpIntoTheWindow() {
        Measurement measured = measure("""
                target: {burn: 2ms, replicas: 2}
                limits: {request: 10m}
                load:
                  rate: 20
                  arrivals: constant
                  warmup: 1s
                  duration: 2s
                  agents: 2
                  journeys:
                    - name: visit
                      steps:
                        - {name: first, path: /, capture: {size: Content-Length}}
                        - think: 200ms
                        - {name: second, path: '/?size={{size}}', check: {header: {Content-Length: '{{size}}'}}}
                        - {name: missing, path: /, capture: {id: X-Id}}
                        - {name: never, path: '/?id={{id}}'}
                """);

        assertThat(measured.drivers()).hasSize(2).allSatisfy(driver -> {
            assertThat(driver.requests())
                    .extracting(request -> request.counts().ok())
                    .containsExactly(20L, 20L, 0L, 0L);
            assertThat(driver.requests())
                    .extracting(request -> request.counts().scheduled())
                    .containsOnly(20L);
            assertThat(driver.journeys().get(0).failures()).isEqualTo(Map.of("capture: id", 20L));
        });
        assertThat(measured.probes())
                .hasSize(2)
                .allSatisfy(probe -> assertThat(probe.window().usageNanos() + probe.drainUsageNanos())
                        .isGreaterThan(60 * 2_000_000L));
    }

    /** Its pods take long to start beside two busy groups. */
    @Override
    @Test
    @Tag("long")
    protected void twoBusyGroupsShareTheCpusByTheirRequestsAndTheStartupQuotaGivesWay() {
        super.twoBusyGroupsShareTheCpusByTheirRequestsAndTheStartupQuotaGivesWay();
    }

    @Override
    @Test
    @Tag("long")
    protected void severalDriversShareOneScheduleOverSeveralReplicas() {
        super.severalDriversShareOneScheduleOverSeveralReplicas();
    }

    @Override
    @Test
    @Tag("long")
    protected void aQuotaIsRemovedOrGivenAnotherPeriodInPlaceExceptOnACluster() {
        super.aQuotaIsRemovedOrGivenAnotherPeriodInPlaceExceptOnACluster();
    }

    @Override
    protected List<String> targetsOf(Session session) {
        return namespace.resources(session).stream()
                .filter(item -> item.contains("-target-"))
                .toList();
    }
}
