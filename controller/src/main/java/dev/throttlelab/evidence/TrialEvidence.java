package dev.throttlelab.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.demand.RecordingBuilder;
import dev.throttlelab.demand.SegmentBuilder;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.result.CpuSegments;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.store.result.Recording;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.DelayFinder;
import dev.throttlelab.timeline.ProfileBuilder;
import dev.throttlelab.timeline.TailBuilder;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.WindowRequests;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A trial's requests, and the samples of each of its sampled services by replica. The first service took the load. */
public final class TrialEvidence {
    private static final String REQUESTS = "requests.json.gz";

    private final @Nullable WindowRequests requests;
    private final Map<String, List<ReplicaSamples>> services;
    private final Map<String, List<TargetTimeline>> timelines = new HashMap<>();
    private @Nullable StackEvidence stack;

    /** A lab has no requests. */
    public TrialEvidence(@Nullable WindowRequests requests, Map<String, List<ReplicaSamples>> services) {
        this.requests = requests;
        this.services = services;
    }

    /** Reads the requests and these services' samples. Throws if any of it is damaged, or was not kept whole. */
    public static TrialEvidence read(Map<String, byte[]> attachments, List<String> names) throws IOException {
        Map<String, List<ReplicaSamples>> services = new LinkedHashMap<>();
        for (String service : names) {
            List<ReplicaSamples> replicas = new ArrayList<>();
            for (byte[] stored; (stored = attachments.get(fileOf(service, replicas.size()))) != null; ) {
                ReplicaSamples replica = ReplicaSamples.read(stored);
                StoredStacks.read(service, replicas.size(), attachments).ifPresent(replica::setStacks);
                replicas.add(replica);
            }
            services.put(service, replicas);
        }
        byte[] stored = attachments.get(REQUESTS);
        return new TrialEvidence(
                stored == null
                        ? null
                        : Json.MAPPER
                                .readValue(JsonLines.open(stored), StoredRequests.class)
                                .requests(),
                services);
    }

    /** The files to store, by name. */
    public Map<String, byte[]> attachments() {
        Map<String, byte[]> files = new TreeMap<>();
        if (requests != null) {
            files.put(REQUESTS, JsonLines.compress(StoredRequests.of(requests)));
        }
        services.forEach((service, replicas) -> {
            for (int i = 0; i < replicas.size(); i++) {
                files.put(fileOf(service, i), replicas.get(i).bytes());
                StackSamples stacks = replicas.get(i).stacks();
                if (stacks != null) {
                    files.putAll(StoredStacks.files(service, i, stacks));
                }
            }
        });
        return files;
    }

    /** None for a service that was not sampled. */
    public List<ReplicaSamples> replicas(String service) {
        return services.getOrDefault(service, List.of());
    }

    /** The trial's requests, set against what this service was doing meanwhile. */
    public Tail tail(String service) {
        if (services.size() > 1) {
            return stack().tail(service);
        }
        return new TailBuilder(UnlimitedReplay::latencies)
                .add(requestsOf(service), timelinesOf(service), 0)
                .build();
    }

    /** Null unless several services were sampled. */
    public @Nullable Delay delay(String service) {
        return services.size() > 1 ? stack().delay(service) : null;
    }

    public @Nullable CpuSegments segments(String service) {
        return SegmentBuilder.of(requestsOf(service), timelinesOf(service));
    }

    public @Nullable Recording recording(String service) {
        return RecordingBuilder.of(requestsOf(service), timelinesOf(service));
    }

    /** Null unless the service's stacks were sampled. */
    public @Nullable Profile profile(String service) {
        if (replicas(service).stream().anyMatch(replica -> replica.stacks() == null)) {
            return null;
        }
        DelayFinder.Sampled sampled = sampled(service);
        List<ProfileBuilder.Replica> profiled = new ArrayList<>();
        for (int i = 0; i < replicas(service).size(); i++) {
            StackSamples stacks = requireNonNull(replicas(service).get(i).stacks());
            profiled.add(
                    new ProfileBuilder.Replica(stacks, sampled.replicas().get(i).frozen(), sampled.periodNanos()));
        }
        WindowRequests own = requestsOf(service);
        return ProfileBuilder.of(profiled, own.windowNanos(), own);
    }

    private WindowRequests requestsOf(String service) {
        WindowRequests sent = requireNonNull(requests, "the trial has no requests");
        boolean first = services.isEmpty()
                || service.equals(services.keySet().iterator().next());
        return first ? sent : sent.passedTo(timelinesOf(service));
    }

    private StackEvidence stack() {
        if (stack == null) {
            stack = new StackEvidence(
                    requireNonNull(requests, "the trial has no requests"),
                    services.keySet().stream().map(this::sampled).toList());
        }
        return stack;
    }

    private DelayFinder.Sampled sampled(String service) {
        Optional<CgroupLimits> limits = replicas(service).stream()
                .findFirst()
                .map(replica -> replica.last().limits());
        return new DelayFinder.Sampled(
                service,
                timelinesOf(service),
                limits.map(CgroupLimits::quotaMicros)
                        .map(micros -> 1000 * micros)
                        .orElse(null),
                limits.map(CgroupLimits::periodMicros)
                        .map(micros -> 1000 * micros)
                        .orElse(Limits.DEFAULT_PERIOD.toNanos()));
    }

    private List<TargetTimeline> timelinesOf(String service) {
        return timelines.computeIfAbsent(
                service,
                name -> replicas(name).stream().map(ReplicaSamples::timeline).toList());
    }

    private static String fileOf(String service, int replica) {
        return "samples." + nameOf(service, replica) + ".jsonl.gz";
    }

    static String nameOf(String service, int replica) {
        return URLEncoder.encode(service, UTF_8) + "." + (replica + 1);
    }
}
