package dev.throttlelab.analysis.chart;

import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.store.result.Trial;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The interval around a cell's slowest request. Times in it are milliseconds from its start.
 *
 * @param trial the sequence number of the trial that it is from
 * @param startSeconds where in that trial's window it starts
 * @param requests by due time, never empty; one may reach outside the interval
 * @param freezes in order
 * @param leftOut how many other requests fell due in the interval; null where the trial does not say
 */
public record WorstEpisode(
        int trial,
        double startSeconds,
        double lengthMs,
        List<Request> requests,
        List<Freeze> freezes,
        @Nullable Long leftOut) {

    private static final double MILLI = 1e6;

    /** The frozen part is null where frozen time is unknown. */
    public record Request(
            double dueMs, double endMs, @Nullable Double frozenMs, boolean ok) {
        double latencyMs() {
            return endMs - dueMs;
        }
    }

    public record Freeze(double startMs, double endMs) {}

    /** The worst of the valid trials' episodes. A request that did not succeed is worse than any that did. */
    public static Optional<WorstEpisode> of(List<Trial> trials) {
        return trials.stream()
                .flatMap(trial -> trial
                        .valid()
                        .map(Measurement::tail)
                        .map(Tail::worst)
                        .filter(episode -> !episode.requests().isEmpty())
                        .map(episode -> from(trial.sequence(), episode))
                        .stream())
                .max(Comparator.comparing(WorstEpisode::hasFailure).thenComparingDouble(WorstEpisode::slowestMs));
    }

    private static WorstEpisode from(int trial, Tail.Episode episode) {
        long start = episode.startNanos();
        List<Request> requests = episode.requests().stream()
                .sorted(Comparator.comparingLong(Tail.SlowRequest::dueNanos))
                .map(request -> new Request(
                        (request.dueNanos() - start) / MILLI,
                        (request.endNanos() - start) / MILLI,
                        request.frozenNanos() == null ? null : request.frozenNanos() / MILLI,
                        request.ok()))
                .toList();
        long drawn = requests.stream().filter(request -> request.dueMs() >= 0).count();
        Long leftOut = episode.due() == null ? null : Math.max(0, episode.due() - drawn);
        return new WorstEpisode(
                trial, start / 1e9, (episode.endNanos() - start) / MILLI, requests, freezes(episode), leftOut);
    }

    /** One service's freezes in the same interval. Takes the trials that the episode was chosen from. */
    public List<Freeze> freezesOf(String service, List<Trial> trials) {
        return trials.stream()
                .filter(each -> each.sequence() == trial)
                .flatMap(each -> each.valid().stream())
                .flatMap(measured -> measured.services().stream())
                .filter(result -> result.name().equals(service))
                .flatMap(result -> Optional.ofNullable(result.tail()).map(Tail::worst).stream())
                .flatMap(episode -> freezes(episode).stream())
                .toList();
    }

    private static List<Freeze> freezes(Tail.Episode episode) {
        long start = episode.startNanos();
        return episode.freezes().stream()
                .sorted(Comparator.comparingLong(Tail.Freeze::startNanos))
                .map(freeze -> new Freeze((freeze.startNanos() - start) / MILLI, (freeze.endNanos() - start) / MILLI))
                .toList();
    }

    private boolean hasFailure() {
        return requests.stream().anyMatch(request -> !request.ok());
    }

    private double slowestMs() {
        return requests.stream().mapToDouble(Request::latencyMs).max().orElse(0);
    }
}
