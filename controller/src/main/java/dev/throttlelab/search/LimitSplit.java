package dev.throttlelab.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.store.result.Measurement;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Divides a total of CPUs among a stack's services, so that the search for all their limits is a search for one value.
 * Each gets the limit at which one more millicore, over all its replicas, would spare as many requests as anywhere else.
 * A service that works beside the requests keeps its limit, and is no part of that total: no goal would notice it starve.
 */
final class LimitSplit {
    /** Without {@code search.from}. It is one of the kernel's slices in each period, and lets a service start in time. */
    private static final double LEAST_CPUS = 0.05;

    /** No service gets less than this multiple of its mean use, so that it keeps up when its work costs more. */
    private static final double LEAST_MULTIPLE = 1.2;

    /** @param least and {@code most}: for each replica */
    private record Tier(Service service, double least, double most, ServiceNeed need) {}

    private final Cell origin;
    private final Search search;
    private final List<Observation> observations;
    private final List<Observation> generous;
    private final List<Tier> tiers;

    /** The services whose limits follow from the total. */
    final List<String> sized;

    LimitSplit(
            Cell origin,
            Search search,
            List<Goal> goals,
            int cores,
            List<Measurement> today,
            List<Observation> observations) {
        this.origin = origin;
        this.search = search;
        this.observations = observations;
        this.generous = observations.stream()
                .takeWhile(window -> !window.isConfirmation() && isGenerous(window.cell(), cores))
                .toList();
        List<Measurement> telling = Stream.concat(
                        today.stream(), generous.stream().map(Observation::measured))
                .toList();
        List<String> onPath = search.services().stream()
                .filter(name -> !RequestPath.isBeside(name, telling) && isSampled(name))
                .toList();
        this.sized = onPath.isEmpty() ? search.services() : onPath;
        this.tiers = sized.stream()
                .map(name -> tier(origin.service(name), goals, cores))
                .toList();
    }

    private boolean isGenerous(Cell cell, int cores) {
        return search.services().stream().map(origin::service).allMatch(service -> {
            CpuLimit cpus = cell.service(service.name()).limits().cpus();
            return cpus == null
                    || cpus.equals(service.limits().cpus())
                    || cpus.equals(CpuLimit.of(
                            SearchRange.ofCpus(service.limits(), search, cores).loosest()));
        });
    }

    private boolean isSampled(String name) {
        return generous.isEmpty()
                || generousOf(name).stream().anyMatch(own -> !own.probes().isEmpty());
    }

    private List<Measurement> generousOf(String name) {
        return ServiceNeed.ofService(
                name, generous.stream().map(Observation::measured).toList());
    }

    private Tier tier(Service service, List<Goal> goals, int cores) {
        SearchRange range = SearchRange.ofCpus(service.limits(), search, cores);
        List<Measurement> own = generousOf(service.name());
        double used = ServiceNeed.meanCpus(own);
        double least = Math.max(
                Math.max(range.tightest(), search.from() == null ? LEAST_CPUS : 0),
                Math.ceil(LEAST_MULTIPLE * used * 100) / 100);
        ServiceNeed need = goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY && goal.bound() > 0 && !own.isEmpty())
                .map(goal -> ServiceNeed.of(service, own.get(own.size() - 1), used, goal, range.loosest())
                        .corrected(service.name(), sized, observations, goal))
                .max(Comparator.comparingDouble(ServiceNeed::knee))
                .orElse(ServiceNeed.guess(used));
        return new Tier(service, Math.min(least, range.loosest()), range.loosest(), need);
    }

    double least() {
        return sum(Tier::least);
    }

    double most() {
        return sum(Tier::most);
    }

    /** Whether any window has had less than the most. */
    boolean hasNarrowed() {
        return observations.size() > generous.size();
    }

    /** The total at which the goals are expected to be just met. */
    double expected() {
        return sum(tier -> cpus(tier, 0));
    }

    /** Over the sized services and their replicas. */
    double total(Cell cell) {
        return sum(tier -> requireNonNullElse(
                        cell.service(tier.service.name()).limits().cpus(), CpuLimit.of(tier.most))
                .cpus());
    }

    /** The limits that the other searched services keep, over their replicas. */
    double kept() {
        return search.services().stream()
                        .filter(name -> !sized.contains(name))
                        .map(origin::service)
                        .filter(service -> service.limits().cpus() != null)
                        .mapToLong(service -> service.replicas()
                                * requireNonNull(service.limits().cpus()).millicores())
                        .sum()
                / 1000.0;
    }

    private double sum(ToDoubleFunction<Tier> cpus) {
        return tiers.stream()
                        .mapToLong(tier -> tier.service.replicas() * Math.round(1000 * cpus.applyAsDouble(tier)))
                        .sum()
                / 1000.0;
    }

    /** Its limit when all services together push e to the power of {@code -slack} of the allowed share beyond the goal. */
    private double cpus(Tier tier, double slack) {
        double scales = tiers.stream()
                .mapToDouble(each -> each.service.replicas() * each.need.scale())
                .sum();
        double part = tier.service.replicas() * tier.need.scale() / scales;
        double cpus = tier.need.knee() + tier.need.scale() * (slack - Math.log(part));
        return Math.min(tier.most, Math.max(tier.least, cpus));
    }

    /** The cell with this total. Each limit has two decimals, but for the largest, which takes what is left. */
    Cell cellAt(double total) {
        double low = -1e3;
        double high = 1e8;
        while (high - low > 1e-4) {
            double middle = (low + high) / 2;
            if (sum(tier -> cpus(tier, middle)) < total) {
                low = middle;
            } else {
                high = middle;
            }
        }
        double slack = high;
        Tier largest = tiers.stream()
                .max(Comparator.<Tier, Boolean>comparing(tier -> cpus(tier, slack) < tier.most)
                        .thenComparingDouble(tier -> cpus(tier, slack)))
                .orElseThrow();
        ToDoubleFunction<Tier> rounded = tier -> within(tier, Math.round(cpus(tier, slack) * 100) / 100.0);
        double left = (total - sum(rounded)) / largest.service.replicas();
        Map<String, CpuLimit> limits = new LinkedHashMap<>();
        tiers.forEach(tier -> limits.put(
                tier.service.name(),
                CpuLimit.of(within(tier, rounded.applyAsDouble(tier) + (tier.equals(largest) ? left : 0)))));
        return Cells.at(origin, search, limits);
    }

    /** The cell with the limits that the sized services have in another. */
    Cell cellLike(Cell other) {
        Map<String, CpuLimit> limits = new LinkedHashMap<>();
        sized.forEach(name ->
                limits.put(name, requireNonNull(other.service(name).limits().cpus())));
        return Cells.at(origin, search, limits);
    }

    private static double within(Tier tier, double cpus) {
        return Math.min(tier.most, Math.max(tier.least, cpus));
    }
}
