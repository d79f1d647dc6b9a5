package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.protocol.Protocol;
import org.junit.jupiter.api.Test;

class ManifestFlagsTest {
    @Test
    void onlyAContainerThatCouldNotWriteToTmpGetsAVolumeThere() {
        ObjectNode spec = Protocol.read("""
                {"containers": [
                  {"securityContext": {"readOnlyRootFilesystem": true}},
                  {"securityContext": {"readOnlyRootFilesystem": true}, "volumeMounts": [{"name": "own", "mountPath": "/tmp"}]},
                  {}]}
                """, ObjectNode.class);

        spec.path("containers").forEach(container -> ManifestFlags.addTo((ObjectNode) container, spec));

        assertThat(spec.path("volumes")).hasToString("[{\"name\":\"throttlelab-tmp-0\",\"emptyDir\":{}}]");
        assertThat(spec.findValues("volumeMounts"))
                .map(Object::toString)
                .containsExactly(
                        "[{\"name\":\"throttlelab-tmp-0\",\"mountPath\":\"/tmp\"}]",
                        "[{\"name\":\"own\",\"mountPath\":\"/tmp\"}]");
    }
}
