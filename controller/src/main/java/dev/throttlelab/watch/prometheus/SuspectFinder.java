package dev.throttlelab.watch.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.throttlelab.analysis.Suspects;
import dev.throttlelab.analysis.Suspects.Suspect;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.watch.prometheus.ScrapedContainer.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the containers that were throttled, hour by hour, in the counters that Prometheus has from cAdvisor. */
public final class SuspectFinder {
    private static final String PERIODS = "container_cpu_cfs_periods_total";
    private static final String THROTTLED = "container_cpu_cfs_throttled_periods_total";
    private static final long HOUR = 3600;

    /** Servers limit the samples of one query. Six hours of 20,000 containers stay within the default. */
    private static final long PAGE = 6 * HOUR;

    private static final int BUSIEST_HOURS = 3;
    private static final int MAX_WATCHED = 20;

    private final PrometheusApi api;
    private final String selector;
    private final Map<ScrapedContainer, Tally> tallies = new HashMap<>();
    private final Set<Long> hoursWithData = new HashSet<>();

    /** One container in the hour that begins at a second of the epoch. */
    private record Slot(ScrapedContainer container, long hour) {}

    /** A container's hours so far. Only the busiest are kept, so memory does not grow with the time. */
    private static final class Tally {
        private int hours;
        private double periods;
        private double throttled;
        private List<Suspects.Hour> busiest = List.of();

        void add(long hour, double hourPeriods, double hourThrottled) {
            hours++;
            periods += hourPeriods;
            throttled += hourThrottled;
            if (hourThrottled > 0) {
                Suspects.Hour added = new Suspects.Hour(
                        Instant.ofEpochSecond(hour).toString(),
                        Math.round(hourThrottled),
                        share(hourThrottled, hourPeriods));
                busiest = Stream.concat(busiest.stream(), Stream.of(added))
                        .sorted(Comparator.comparingLong(each -> -each.throttledPeriods()))
                        .limit(BUSIEST_HOURS)
                        .toList();
            }
        }

        long worst() {
            return busiest.get(0).throttledPeriods();
        }
    }

    private SuspectFinder(PrometheusApi api, @Nullable String namespace) {
        this.api = api;
        this.selector = namespace == null ? "" : "{namespace=" + TextNode.valueOf(namespace) + "}";
    }

    /** Throws {@link RuntimeFault} if the server has no such counters for that time. */
    public static Suspects find(PrometheusApi api, @Nullable String namespace, Instant from, Instant to) {
        return new SuspectFinder(api, namespace).find(from.getEpochSecond(), to.getEpochSecond());
    }

    private Suspects find(long from, long to) {
        for (long at = from; at < to; ) {
            // Whole hours go a page at a time. The broken ones at either end are pages of their own.
            long step = Math.min(HOUR - at % HOUR, to - at);
            long end = step < HOUR ? at + step : Math.min(at + PAGE, to - to % HOUR);
            readPage(at, end, step);
            at = end;
        }
        if (tallies.isEmpty()) {
            throw new RuntimeFault("Prometheus has no " + PERIODS + selector + " for that time; it comes from"
                    + " cAdvisor or the kubelet's /metrics/cadvisor, for containers with a CPU limit");
        }
        // A pod's own group counts only where its containers have no limits of their own.
        List.copyOf(tallies.keySet()).stream()
                .filter(container -> container.kind() == Kind.IN_POD)
                .forEach(container -> tallies.remove(container.pod()));
        Set<ScrapedContainer> running = new HashSet<>();
        api.range(PERIODS + selector, to, to, 1)
                .forEach(series -> running.add(ScrapedContainer.of(series.path("metric"))));
        List<Map.Entry<ScrapedContainer, Tally>> throttled = tallies.entrySet().stream()
                .filter(entry -> entry.getValue().throttled > 0)
                .sorted(Comparator.comparingLong((Map.Entry<ScrapedContainer, Tally> entry) ->
                                -entry.getValue().worst())
                        .thenComparing(entry -> entry.getKey().name()))
                .toList();
        int hours = (int) ((to - 1) / HOUR - from / HOUR + 1);
        return new Suspects(
                Instant.ofEpochSecond(from).toString(),
                Instant.ofEpochSecond(to).toString(),
                tallies.size(),
                hours,
                hours - hoursWithData.size(),
                throttled.stream()
                        .map(entry -> suspect(entry.getKey(), entry.getValue(), running.contains(entry.getKey())))
                        .toList(),
                commands(
                        throttled.stream()
                                .map(Map.Entry::getKey)
                                .limit(MAX_WATCHED)
                                .toList(),
                        running),
                api.warnings());
    }

    private void readPage(long start, long end, long step) {
        Map<Slot, Double> throttled = increases(THROTTLED, start, end, step);
        increases(PERIODS, start, end, step).forEach((slot, periods) -> {
            hoursWithData.add(slot.hour());
            tallies.computeIfAbsent(slot.container(), container -> new Tally())
                    .add(slot.hour(), periods, throttled.getOrDefault(slot, 0.0));
        });
    }

    /** A counter's rise in each step. Restarts add up, while a cgroup that two jobs scrape counts once. */
    private Map<Slot, Double> increases(String counter, long start, long end, long step) {
        String query = "max by (%s) (increase(%s%s[%ds]))"
                .formatted(String.join(",", ScrapedContainer.LABELS), counter, selector, step);
        Map<Slot, Map<String, Double>> byCgroup = new LinkedHashMap<>();
        for (JsonNode series : api.range(query, start + step, end, step)) {
            JsonNode labels = series.path("metric");
            for (JsonNode point : series.path("values")) {
                long began = point.path(0).asLong() - step;
                byCgroup.computeIfAbsent(
                                new Slot(ScrapedContainer.of(labels), began - began % HOUR), slot -> new HashMap<>())
                        .merge(labels.path("id").asText(), point.path(1).asDouble(), Math::max);
            }
        }
        Map<Slot, Double> sums = new LinkedHashMap<>();
        byCgroup.forEach((slot, cgroups) -> cgroups.values().forEach(rise -> sums.merge(slot, rise, Double::sum)));
        return sums;
    }

    private static Suspect suspect(ScrapedContainer container, Tally tally, boolean running) {
        return new Suspect(
                container.name(),
                container.place().isEmpty() ? null : container.place(),
                running,
                tally.hours,
                Math.round(tally.throttled),
                share(tally.throttled, tally.periods),
                tally.busiest);
    }

    /** The two counters are extrapolated apart, so one can pass the other a little. */
    private static double share(double throttled, double periods) {
        return throttled >= periods ? 1 : throttled / periods;
    }

    /** One command for each namespace or machine. A suspect that is gone may have a successor, so then it takes all. */
    private static List<String> commands(List<ScrapedContainer> suspects, Set<ScrapedContainer> running) {
        Map<List<Object>, List<ScrapedContainer>> together = suspects.stream()
                .collect(Collectors.groupingBy(
                        each -> List.of(
                                each.kind() == Kind.POD ? Kind.IN_POD : each.kind(),
                                each.place(),
                                each.kind() == Kind.CGROUP ? each.name() : ""),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return together.values().stream()
                .map(group -> command(group, running.containsAll(group)))
                .toList();
    }

    private static String command(List<ScrapedContainer> group, boolean running) {
        ScrapedContainer first = group.get(0);
        List<String> words = new ArrayList<>(List.of("throttlelab", "watch"));
        boolean pods = first.kind() == Kind.IN_POD || first.kind() == Kind.POD;
        if (pods) {
            words.addAll(List.of("--namespace", first.place()));
        }
        if (first.kind() == Kind.CGROUP) {
            words.addAll(List.of("--cgroup", first.name()));
        } else if (running) {
            group.forEach(each -> words.addAll(List.of(pods ? "--pod" : "--container", each.name())));
        } else if (!pods) {
            words.add("--all");
        }
        return ShellWords.join(words)
                + (pods || first.place().isEmpty() ? "" : "   # on " + ShellWords.join(List.of(first.place())));
    }
}
