package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.plan.Target;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;

/**
 * Who a target and its probe run as. The probe reads the target's cgroup through {@code /proc/PID/root}, which takes
 * the same user, group and capabilities, or else {@code SYS_PTRACE}.
 */
record SecurityContexts(SecurityContext target, SecurityContext probe) {
    /** The user of the agent's image. */
    static final SecurityContext AGENT = restricted(65532, 65532);

    /** Added capabilities take effect only for root. */
    static final SecurityContext PROFILER = new SecurityContextBuilder(restricted(0, 0))
            .withRunAsNonRoot(false)
            .editCapabilities()
            .withAdd(ProfileOrder.CAPABILITIES)
            .endCapabilities()
            .build();

    static SecurityContexts of(Target target) {
        if (!(target instanceof Target.Image image)) {
            return new SecurityContexts(AGENT, AGENT);
        }
        if (image.user() == null) {
            return new SecurityContexts(
                    new SecurityContext(),
                    new SecurityContextBuilder(restricted(0, 0))
                            .withRunAsNonRoot(false)
                            .editCapabilities()
                            .withAdd("SYS_PTRACE")
                            .endCapabilities()
                            .build());
        }
        String[] ids = image.user().split(":", -1);
        long user = Long.parseLong(ids[0]);
        long group = Long.parseLong(ids[ids.length - 1]);
        // Root keeps the usual capabilities, which an image that starts as root expects.
        SecurityContext both = user == 0
                ? new SecurityContextBuilder()
                        .withRunAsUser(user)
                        .withRunAsGroup(group)
                        .build()
                : restricted(user, group);
        return new SecurityContexts(both, both);
    }

    /** What the {@code restricted} Pod Security level asks for. */
    private static SecurityContext restricted(long user, long group) {
        return new SecurityContextBuilder()
                .withRunAsUser(user)
                .withRunAsGroup(group)
                .withRunAsNonRoot(true)
                .withAllowPrivilegeEscalation(false)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .build();
    }
}
