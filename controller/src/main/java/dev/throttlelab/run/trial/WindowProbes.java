package dev.throttlelab.run.trial;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.evidence.TrialEvidence;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.TenantResult;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The probes of one measured window: those of its services, and those of the tenants beside them. */
final class WindowProbes {
    /** A stack is sampled for this long with no request open, which shows the services that are busy regardless. */
    private static final Duration REST = Duration.ofMillis(400);

    private final ReadyTargets targets;
    final ProbeGroup ofServices;
    final ProbeGroup ofTenants;

    WindowProbes(ReadyTargets targets, ReadyTargets tenants, ClockSynchronizer clocks, Slices slices) {
        this.targets = targets;
        this.ofServices = new ProbeGroup(targets, clocks, slices);
        this.ofTenants = new ProbeGroup(tenants, clocks, Slices.SECONDS);
    }

    void start(long atNanos, @Nullable Long windowNanos) {
        ofServices.start(atNanos, windowNanos);
        ofTenants.start(atNanos, windowNanos);
    }

    void collect() {
        ofServices.collect();
        ofTenants.collect();
    }

    /** Called once every request has ended. */
    void rest() {
        if (targets.services().size() > 1) {
            Interruption.sleep(REST);
        }
    }

    List<TenantResult> finishTenants() {
        return ofTenants.finish(List::of).results().stream()
                .map(probe -> new TenantResult(probe.limits(), probe.window().usageNanos()))
                .toList();
    }

    /** The model describes only the first service, so no other has a recording. */
    List<ServiceResult> services(ProbeGroup.Results probed, List<TenantResult> others, TrialEvidence evidence) {
        String first = targets.services().get(0);
        return targets.services().stream()
                .filter(name -> name.equals(first) || probed.samples().containsKey(name))
                .map(name -> new ServiceResult(
                        name,
                        targets.results(name, probed.results(), others),
                        evidence.tail(name),
                        evidence.segments(name),
                        evidence.recording(name),
                        evidence.delay(name)))
                .toList();
    }
}
