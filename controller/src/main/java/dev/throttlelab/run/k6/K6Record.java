package dev.throttlelab.run.k6;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gathers k6's samples into requests, and into the iterations that were dropped, threw or were cut off. One thread adds
 * samples. Any may ask the synchronized methods meanwhile, and the others once k6 has ended.
 */
final class K6Record {
    /** Requests are held until the window ends, since their names depend on all of them. */
    private static final int MAX_REQUESTS = 2_000_000;

    private static final int MAX_SHARED_LABELS = 10_000;

    /** Something that happened to an iteration of a scenario, by the wall clock. */
    record Event(String scenario, long nanos) {}

    final List<K6Request> requests = new ArrayList<>();
    final List<Event> dropped = new ArrayList<>();
    final List<Event> threw = new ArrayList<>();
    final List<Event> failedChecks = new ArrayList<>();
    final List<Event> elsewhere = new ArrayList<>();
    final List<Event> connections = new ArrayList<>();

    private final Endpoint target;
    private final List<Long> ticks = new ArrayList<>();
    private final Map<String, Long> ended = new HashMap<>();
    private final Map<K6Names.Label, K6Names.Label> labels = new HashMap<>();

    /** For each user that is in an iteration, the last that was heard of it. */
    private final Map<String, Event> lastHeard = new HashMap<>();

    /** k6 writes the samples of a request together, its duration before the time that it was blocked. */
    private @Nullable K6Sample duration;

    K6Record(Endpoint target) {
        this.target = target;
    }

    synchronized void add(K6Sample sample) {
        String scenario = sample.scenario().intern();
        if (scenario.isEmpty()) {
            // It is of setup or teardown, or of k6 as a whole.
            return;
        }
        Event event = new Event(scenario, sample.wallNanos());
        if (scenario.equals(K6Wrapper.TICKS)) {
            if (sample.metric().equals("iterations") || sample.metric().equals("dropped_iterations")) {
                ticks.add(event.nanos);
            }
            return;
        }
        switch (sample.metric()) {
            case "throttlelab_begun" -> lastHeard.put(sample.user(), event);
            case "throttlelab_threw" -> threw.add(event);
            case "iterations" -> {
                lastHeard.remove(sample.user());
                ended.merge(scenario, 1L, Long::sum);
            }
            case "dropped_iterations" -> {
                // An executor that counts iterations reports all that it had no time for at once.
                for (int i = 0; i < sample.value() && i < MAX_REQUESTS; i++) {
                    dropped.add(event);
                }
            }
            case "checks" -> addIf(sample.value() == 0, failedChecks, event);
            case "http_req_connecting" -> addIf(sample.value() > 0, connections, event);
            case "http_req_duration" -> duration = sample;
            case "http_req_blocked" -> {
                // The time blocked holds that of connecting and of the TLS handshake, which the duration leaves out.
                long nanos = sample.nanos() + (duration == null ? 0 : duration.nanos());
                addRequest(sample, event, nanos, K6Request.httpOutcome(sample));
            }
            case "grpc_req_duration" -> addRequest(sample, event, sample.nanos(), K6Request.grpcOutcome(sample));
            default -> {}
        }
    }

    synchronized K6Ticks ticks() {
        return new K6Ticks(ticks.stream().mapToLong(Long::longValue).sorted().toArray());
    }

    /** How many iterations of a scenario have run to their end. */
    synchronized long ended(String scenario) {
        return ended.getOrDefault(scenario, 0L);
    }

    /** The iterations that never ended, each at the time from which it was silent. */
    List<Event> cutOff() {
        return List.copyOf(lastHeard.values());
    }

    private void addRequest(K6Sample sample, Event end, long nanos, String outcome) {
        Event before = lastHeard.replace(sample.user(), end);
        if (!isToTarget(sample)) {
            elsewhere.add(end);
            return;
        }
        if (requests.size() == MAX_REQUESTS) {
            throw new RuntimeFault("the script sent over " + NumberFormats.count(MAX_REQUESTS)
                    + " requests, the most that one trial keeps; shorten it, and use repetitions");
        }
        // k6 gives no time to a request that never got a connection, however long it waited for one.
        boolean untimed = nanos == 0 && outcome.equals(K6Request.TIMED_OUT);
        long due = untimed && before != null ? Math.min(before.nanos, end.nanos) : end.nanos - nanos;
        requests.add(new K6Request(end.scenario, label(sample), due, end.nanos, outcome.intern()));
    }

    /** A name tag hides the URL, and the address then tells, where the target is known by one. */
    private boolean isToTarget(K6Sample sample) {
        String authority = K6Names.authority(sample.tag("name"));
        if (authority != null) {
            return authority.equalsIgnoreCase(target.authority())
                    || authority.equalsIgnoreCase(target.host() + ":" + target.port());
        }
        String address = sample.tag("ip");
        if (address.isEmpty()) {
            return true;
        }
        if (target.host().equals("localhost")) {
            return address.equals("127.0.0.1") || address.equals("::1");
        }
        return !StringUtils.containsOnly(target.host(), "0123456789.") || address.equals(target.host());
    }

    /** Equal labels are one object, which saves most of the memory. */
    private K6Names.Label label(K6Sample sample) {
        K6Names.Label label = K6Names.Label.of(sample.tag("method").intern(), sample.tag("name"));
        if (labels.size() < MAX_SHARED_LABELS) {
            labels.putIfAbsent(label, label);
        }
        return labels.getOrDefault(label, label);
    }

    private static void addIf(boolean happened, List<Event> events, Event event) {
        if (happened) {
            events.add(event);
        }
    }
}
