package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses a pod that the cluster changed, as it admitted it, in a way that would falsify a measurement. */
final class AdmissionCheck {
    private AdmissionCheck() {}

    static void check(Pod asked, Pod admitted) {
        Map<String, Container> ours = asked.getSpec().getContainers().stream()
                .collect(Collectors.toMap(Container::getName, container -> container));
        Stream<Container> sidecars = admitted.getSpec().getInitContainers().stream()
                .filter(container -> "Always".equals(container.getRestartPolicy()));
        for (Container container : Stream.concat(admitted.getSpec().getContainers().stream(), sidecars)
                .toList()) {
            Container own = ours.get(container.getName());
            if (own == null && ours.containsKey(PodSpecs.TARGET)) {
                throw new RuntimeFault(
                        "the cluster adds the container " + container.getName()
                                + " to the target's pod, which the probe could take for the target; use a namespace without sidecar injection");
            }
            if (own != null && hasCpuLimit(container) && !hasCpuLimit(own)) {
                throw new RuntimeFault("the cluster gives the container " + container.getName() + " a CPU limit of "
                        + container.getResources().getLimits().get("cpu")
                        + ", which would throttle it unasked; use a namespace whose LimitRange sets no CPU limit");
            }
        }
    }

    private static boolean hasCpuLimit(Container container) {
        return container.getResources() != null
                && container.getResources().getLimits().containsKey("cpu");
    }
}
