package dev.throttlelab.plan;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ResponseCheck;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The load to drive at a target.
 *
 * @param profile the load of the measured window
 * @param warmup for {@code auto}, the least that it takes
 * @param maxWarmup the most that {@code auto} may take; null for a warm-up of fixed length
 * @param fastWarmup whether {@code auto} may pass the plan's rate, and lift quotas
 * @param tls null for plain HTTP; an HTTPS URL, or any {@code load.tls}, switches it on
 * @param setupEvery how often the setup is repeated under load; null for never
 * @param k6 the script that sends the load in place of our drivers; {@code requests} then goes unused
 * @param requests never empty: {@code load.path} becomes one GET named after that path. With journeys, their steps
 * @param journeys if there are any, the profile's arrivals are those of journeys
 */
public record Load(
        LoadProfile profile,
        Duration warmup,
        @Nullable Duration maxWarmup,
        boolean fastWarmup,
        Duration timeout,
        int connections,
        int agents,
        long seed,
        boolean http2,
        @Nullable Tls tls,
        List<Request> setup,
        @Nullable Duration setupEvery,
        Map<String, LoadOrder.Values> values,
        List<Request> requests,
        List<Journey> journeys,
        @Nullable K6Script k6) {

    /** The seed of repetition {@code k}, counted from 0, which is the same in every cell. */
    public long seedOf(int repetition) {
        return IndexedRandom.bits(seed, repetition);
    }

    /** The same load over plain HTTP/1.1. */
    public Load withoutTls() {
        return new Load(
                profile,
                warmup,
                maxWarmup,
                fastWarmup,
                timeout,
                connections,
                agents,
                seed,
                false,
                null,
                setup,
                setupEvery,
                values,
                requests,
                journeys,
                k6);
    }

    public Load with(LoadProfile other) {
        return new Load(
                other,
                warmup,
                maxWarmup,
                fastWarmup,
                timeout,
                connections,
                agents,
                seed,
                http2,
                tls,
                setup,
                setupEvery,
                values,
                requests,
                journeys,
                k6);
    }

    /** The same load after a warm-up of this fixed length. */
    public Load withWarmup(Duration other) {
        return withWarmup(other, null, false);
    }

    /** The same load after a warm-up of its own kind that lasts at least this long. */
    public Load withWarmupOfAtLeast(Duration least) {
        return withWarmup(least, maxWarmup == null ? null : Collections.max(List.of(least, maxWarmup)), fastWarmup);
    }

    private Load withWarmup(Duration least, @Nullable Duration most, boolean fast) {
        return new Load(
                profile,
                least,
                most,
                fast,
                timeout,
                connections,
                agents,
                seed,
                http2,
                tls,
                setup,
                setupEvery,
                values,
                requests,
                journeys,
                k6);
    }

    /** A shape scaled to a mean rate and then repeated for a duration, each if it is given. */
    public static LoadProfile adjusted(LoadProfile shape, @Nullable Double rate, @Nullable Duration duration) {
        LoadProfile scaled = rate == null ? shape : shape.withMeanRate(rate);
        return duration == null ? scaled : scaled.withDuration(duration.toNanos());
    }

    /** The length of the measured window. */
    public Duration duration() {
        return Duration.ofNanos(profile.durationNanos());
    }

    /** The arrivals of a repetition's measured window: of journeys if there are any, and otherwise of requests. */
    public Schedule schedule(int repetition) {
        List<Double> weights = journeys.isEmpty()
                ? requests.stream().map(Request::weight).toList()
                : journeys.stream().map(Journey::weight).toList();
        return new Schedule(profile, weights, seedOf(repetition));
    }

    /** The mean number of requests that one arrival brings. */
    public double requestsPerArrival() {
        return Journey.meanSteps(journeys);
    }

    /** Requests per second on average. The profile's own rate may count journeys. */
    public double requestRate() {
        return profile.meanRate() * requestsPerArrival();
    }

    /** How long after a window its last request may end. A journey may use a whole timeout for each of its steps. */
    public Duration longestDrain() {
        return timeout.multipliedBy(journeys.stream()
                .mapToInt(journey -> journey.steps().size())
                .max()
                .orElse(1));
    }

    /** The names of the requests that are sent, and then those of the journeys. */
    public List<String> names() {
        return Stream.concat(
                        requests.stream().filter(each -> each.weight() > 0).map(Request::name),
                        journeys.stream().filter(each -> each.weight() > 0).map(Journey::name))
                .distinct()
                .toList();
    }

    /**
     * How to check a server's certificate, and which to present to it.
     *
     * @param caPem the text of the authorities to trust in place of the system's
     * @param serverName the name to ask for and verify; null for the URL's host, or else {@code localhost}
     */
    public record Tls(
            @Nullable String caPem,
            boolean insecure,
            @Nullable String serverName,
            Endpoint.@Nullable ClientCertificate client) {}

    /**
     * One kind of request. {@code {{name}}} in its path, headers and body stands for a value or a capture.
     *
     * @param path starts with a slash, or with a placeholder whose value is a whole path
     * @param body the text of {@code body}, or of a {@code body_file} with placeholders
     * @param binaryBody a {@code body_file} without placeholders; sent as it is
     * @param weight for a step, that of its journey
     * @param expect the statuses that count as success; empty for 2xx, 304 and gRPC's OK
     * @param captures by variable; only setup requests and steps have any
     */
    @SuppressWarnings("ArrayRecordComponent") // A file is held once, however often it is used.
    public record Request(
            String name,
            String method,
            String path,
            Map<String, SecretText> headers,
            @Nullable SecretText body,
            byte @Nullable [] binaryBody,
            double weight,
            Set<Integer> expect,
            Map<String, Capture> captures,
            List<ResponseCheck> checks,
            @Nullable GrpcCall grpc) {
        /** One without a body, of whose response nothing is asked. */
        public static Request plain(
                String name, String method, String path, Map<String, SecretText> headers, double weight) {
            return new Request(name, method, path, headers, null, null, weight, Set.of(), Map.of(), List.of(), null);
        }
    }
}
