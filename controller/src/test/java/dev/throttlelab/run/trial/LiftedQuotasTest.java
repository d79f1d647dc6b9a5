package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiftedQuotasTest {
    private static final Limits HALF = Limits.NONE.withCpus(CpuLimit.of(0.5));
    private static final Map<String, Limits> AS_PLANNED = Map.of("web", HALF, "db", HALF);

    private final Map<String, Limits> kernel = new HashMap<>(AS_PLANNED);

    /** Says whether the runtime makes a change, or throws as it does. */
    private BiPredicate<String, Limits> applies = (service, limits) -> true;

    private final LiftedQuotas quotas = new LiftedQuotas(new Deployment() {
        @Override
        public void setLimits(String service, Limits limits) {
            if (applies.test(service, limits)) {
                kernel.put(service, limits);
            }
        }

        @Override
        public List<AgentClient> drivers() {
            return List.of();
        }

        @Override
        public Stream<Replica> startTargets() {
            return Stream.of();
        }

        @Override
        public void checkAlive() {}

        @Override
        public String logs() {
            return "";
        }

        @Override
        public void close() {}
    });

    private void liftBoth() {
        for (String name : List.of("web", "db")) {
            quotas.lift(
                    new Service(name, new Target.Lab("", Map.of()), 1, HALF),
                    CpuLimit.of(2),
                    () -> List.of(new LiftedQuotas.Quota(
                            kernel.getOrDefault(name, HALF).quotaMicros(), null, null, null)));
        }
    }

    @Test
    void everyServiceIsLiftedAndPutBack() {
        liftBoth();
        assertThat(kernel.values()).containsOnly(Limits.NONE);

        quotas.close();
        assertThat(kernel).isEqualTo(AS_PLANNED);
        assertThat(quotas.isComplete()).isTrue();
    }

    @Test
    void aRuntimeThatRefusesLeavesTheQuotaAndAWarning() {
        applies = (service, limits) -> refuse(service.equals("db"));
        liftBoth();
        quotas.close();

        assertThat(kernel).isEqualTo(AS_PLANNED);
        assertThat(quotas.isComplete()).isFalse();
        assertThat(quotas.warnings().map(Diagnostic::message))
                .singleElement()
                .asString()
                .contains("under the quota of db,");
    }

    @Test
    void aLiftThatFailsHalfwayIsUndone() {
        applies = (service, limits) -> {
            kernel.put(service, limits);
            return refuse(limits.cpus() == null);
        };
        liftBoth();
        quotas.close();

        assertThat(kernel).isEqualTo(AS_PLANNED);
    }

    @Test
    void anInterruptionIsPassedOnOnceAllAreBack() {
        liftBoth();
        applies = (service, limits) -> {
            applies = (later, any) -> true;
            throw new Interruption();
        };

        assertThatThrownBy(quotas::close).isInstanceOf(Interruption.class);
        assertThat(kernel).isEqualTo(AS_PLANNED);
    }

    @Test
    void aQuotaThatIsOnlySaidToBeBackFailsTheTrial() {
        liftBoth();
        applies = (service, limits) -> service.equals("db");

        assertThatThrownBy(quotas::close).hasMessageContaining("the CPU quota of web was not back");
        assertThat(kernel).containsEntry("db", HALF);
    }

    private static boolean refuse(boolean when) {
        if (when) {
            throw new RuntimeFault("no resize");
        }
        return true;
    }
}
