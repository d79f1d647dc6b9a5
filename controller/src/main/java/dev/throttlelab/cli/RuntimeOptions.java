package dev.throttlelab.cli;

import dev.throttlelab.runtime.Session;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every verb that opens a runtime. */
final class RuntimeOptions {
    @Option(
            names = "--namespace",
            paramLabel = "NS",
            description = "The Kubernetes namespace; the context's by default.")
    private @Nullable String namespace;

    @Option(names = "--agent-image", paramLabel = "REF", description = "The agent's image, in place of one built here.")
    private @Nullable String agentImage;

    RuntimeFactory runtimes(Session session) {
        return new RuntimeFactory(session, namespace, agentImage);
    }

    @Nullable
    String namespace() {
        return namespace;
    }

    @Nullable
    String agentImage() {
        return agentImage;
    }
}
