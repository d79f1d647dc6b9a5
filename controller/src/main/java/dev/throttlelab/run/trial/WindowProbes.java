package dev.throttlelab.run.trial;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.evidence.TrialEvidence;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.timeline.WindowRequests;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The probes of one measured window: those of its services, and those of the tenants beside them. It makes the window's outcome. */
final class WindowProbes {
    /** A stack is sampled for this long with no request open, which shows the services that are busy regardless. */
    private static final Duration REST = Duration.ofMillis(400);

    /** What the load's side knows of a window. */
    record Sent(
            long seed,
            long windowNanos,
            long timeoutNanos,
            List<DriverResult> drivers,
            WindowRequests requests,
            List<Diagnostic> warnings) {}

    private final Deployment deployment;
    private final ReadyTargets targets;
    private final @Nullable Tenants tenants;
    final ProbeGroup ofServices;
    final ProbeGroup ofTenants;
    private List<TenantResult> tenantResults = List.of();

    WindowProbes(
            Deployment deployment,
            ReadyTargets targets,
            @Nullable Tenants tenants,
            ClockSynchronizer clocks,
            Slices slices) {
        this.deployment = deployment;
        this.tenants = tenants;
        this.targets = targets;
        targets.stacks().begin();
        this.ofServices = new ProbeGroup(targets, clocks, slices, targets.stacks());
        this.ofTenants = new ProbeGroup(runningTenants(), clocks, Slices.SECONDS);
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

    void finishTenants() {
        tenantResults = ofTenants.finish(List::of).results().stream()
                .map(probe -> new TenantResult(probe.limits(), probe.window().usageNanos()))
                .toList();
    }

    /** Throws {@link RuntimeFault} if a target, a service or a tenant has not lasted through the window. */
    void requireAllAlive() {
        var unused = runningTenants();
        deployment.checkAlive();
        targets.requireNoneKilled();
    }

    /** Once the probes have finished. Throws {@link RuntimeFault} if the target hung. */
    TrialOutcome outcome(ProbeGroup.Results probed, Sent sent, Warmup.@Nullable Outcome warmed) {
        HangDetector.requireNone(sent.drivers, probed.results());
        TrialEvidence evidence = new TrialEvidence(sent.requests, probed.samples());
        return new TrialOutcome.Measured(
                new Measurement(
                        sent.seed,
                        sent.windowNanos,
                        sent.timeoutNanos,
                        sent.drivers,
                        services(probed, evidence),
                        null,
                        warmed == null ? null : warmed.autoNanos(),
                        warmed == null ? null : warmed.auto(),
                        null),
                Stream.of(probed.errors(), warmed == null ? List.<Diagnostic>of() : warmed.warnings(), sent.warnings)
                        .flatMap(List::stream)
                        .toList(),
                evidence.attachments());
    }

    private ReadyTargets runningTenants() {
        return tenants == null ? new ReadyTargets(List.of()) : tenants.running();
    }

    /** The model describes only the first service, so no other has a recording. */
    private List<ServiceResult> services(ProbeGroup.Results probed, TrialEvidence evidence) {
        String first = targets.services().get(0);
        return targets.services().stream()
                .filter(name -> name.equals(first) || probed.samples().containsKey(name))
                .map(name -> new ServiceResult(
                        name,
                        targets.results(name, probed.results(), tenantResults),
                        evidence.tail(name),
                        evidence.segments(name),
                        evidence.recording(name),
                        evidence.delay(name),
                        evidence.profile(name)))
                .toList();
    }
}
