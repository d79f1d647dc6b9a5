package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The states that a one-node cluster without a registry cannot be brought into. */
class PodStateTest {
    @Test
    void onlyAFailedPullIsAReasonToFallBackOnTheNodesImage() {
        String pod = "status: {containerStatuses: [{name: target, state: {waiting: {reason: %s}}}]}";

        assertThat(Stream.of("ErrImagePull", "ContainerCreating", "ErrImageNeverPull")
                        .map(reason -> new PodState(SampleObjects.object(pod.formatted(reason), Pod.class), false)
                                .pullFailed()))
                .containsExactly(true, false, false);
    }

    @Test
    void anEvictionByTheNodeOutranksTheExitCodeThatItCauses() {
        assertThat(fault("""
                {phase: Failed, reason: Evicted, message: "The node was low on resource: memory. ",
                 containerStatuses: [{name: target, state: {terminated: {exitCode: 137}}}]}"""))
                .contains("the target was stopped by Kubernetes: Evicted: The node was low on resource: memory.");
    }

    @Test
    void aPullThatFailsGivesTheRegistrysWords() {
        assertThat(fault(target("{waiting: {reason: ErrImagePull, message: pull access denied}}")))
                .contains("the target cannot start: ErrImagePull: pull access denied");
    }

    @Test
    void runningOutOfMemoryIsNamed() {
        assertThat(fault(target("{terminated: {exitCode: 137, reason: OOMKilled}}")))
                .contains("the target was killed for using too much memory; its last lines: log of target");
    }

    @Test
    void aProbeThatEndsIsNotTakenForTheTarget() {
        assertThat(
                        fault(
                                "{containerStatuses: [{name: agent, state: {terminated: {exitCode: 3}}}, {name: target, state: {running: {}}}]}"))
                .contains("the probe of the target exited with code 3; its last lines: log of agent");
    }

    @Test
    void aKubeletThatIsAheadOfTheSecretIsWaitedFor() {
        assertThat(fault(target("{waiting: {reason: CreateContainerConfigError, message: 'secret \"s\" not found'}}")))
                .isEmpty();
        assertThat(fault(target("{waiting: {reason: CreateContainerConfigError, message: image will run as root}}")))
                .isPresent();
    }

    private static String target(String state) {
        return "{containerStatuses: [{name: target, state: " + state + "}]}";
    }

    private static Optional<String> fault(String status) {
        Pod pod = SampleObjects.object(
                "metadata: {name: p}\nspec: {containers: [{name: target}, {name: agent}]}\nstatus: " + status,
                Pod.class);
        return new PodState(pod, false)
                .fault("the target", container -> "log of " + container)
                .map(Throwable::getMessage);
    }
}
