package dev.throttlelab.analysis.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.fleet.Standing.Cause;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FleetCode;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a watch saw, by workload, the most harmed first. */
public record FleetSummary(List<Workload> workloads) {
    public static FleetSummary of(List<Standing> targets) {
        return new FleetSummary(targets.stream()
                .sorted(Standing.RANK)
                .collect(groupingBy(Standing::workload, LinkedHashMap::new, toList()))
                .entrySet()
                .stream()
                .map(group -> new Workload(group.getKey(), group.getValue()))
                .toList());
    }

    /** How many targets have each verdict. */
    @JsonProperty
    public Map<String, Long> verdicts() {
        Map<String, Long> counts = new LinkedHashMap<>();
        Stream.of(WatchVerdict.values()).forEach(verdict -> counts.put(verdict.word(), count(verdict)));
        return counts;
    }

    @JsonProperty
    public long usualAlerts() {
        return count(Standing::tripsUsualAlert);
    }

    @JsonProperty
    public long harmlessAlerts() {
        return count(target -> target.tripsUsualAlert() && target.quotaIsHarmless());
    }

    /** The harmed targets that the usual alert would not flag. */
    @JsonProperty
    public long missedAlerts() {
        return count(target -> !target.tripsUsualAlert() && target.verdict() == WatchVerdict.HARMFUL);
    }

    @JsonProperty
    public double spareCpus() {
        return NumberFormats.tidy(
                workloads.stream().mapToDouble(Workload::spareCpus).sum());
    }

    public long count(WatchVerdict verdict) {
        return count(target -> target.verdict() == verdict);
    }

    public long size() {
        return count(target -> true);
    }

    /** Who is harmed, and what the usual alert would make of it. A live watch knows this much. */
    public List<Diagnostic> harm() {
        long harmed = count(WatchVerdict.HARMFUL);
        long unknown = count(WatchVerdict.UNKNOWN);
        Diagnostic first = harmed == 0
                ? FleetCode.FLEET_UNHARMED.with(size() - unknown, ifAny(unknown))
                : FleetCode.FLEET_HARMED.with(
                        harmed,
                        size(),
                        workloads.get(0).name(),
                        ifAny(count(target -> target.cause() == Cause.PARENT_LIMIT)),
                        ifAny(unknown));
        return List.of(
                first,
                FleetCode.FLEET_USUAL_ALERT.with(
                        Harm.USUAL_ALERT_SHARE,
                        usualAlerts(),
                        usualAlerts() == 0 ? null : harmlessAlerts(),
                        ifAny(missedAlerts())));
    }

    /** The first lines of a report. */
    public List<Diagnostic> findings() {
        List<Diagnostic> findings = new ArrayList<>(harm());
        List<Standing> running = targets()
                .filter(target -> !target.gone() && target.cpus() != null)
                .toList();
        double limits = running.stream()
                .mapToDouble(target -> requireNonNull(target.cpus()))
                .sum();
        long unadvised = workloads.stream()
                .filter(workload -> workload.recommendedCpus() == null)
                .flatMap(workload -> workload.replicas().stream())
                .filter(running::contains)
                .count();
        if (limits > 0) {
            findings.add(FleetCode.FLEET_SPARE.with(spareCpus(), limits, ifAny(unadvised)));
        }
        if (count(WatchVerdict.CONTENDED) > 0) {
            findings.add(FleetCode.FLEET_CONTENDED.with(count(WatchVerdict.CONTENDED)));
        }
        return findings;
    }

    private static @Nullable Long ifAny(long count) {
        return count > 0 ? count : null;
    }

    private Stream<Standing> targets() {
        return workloads.stream().flatMap(workload -> workload.replicas().stream());
    }

    private long count(Predicate<Standing> test) {
        return targets().filter(test).count();
    }
}
