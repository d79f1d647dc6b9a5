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
import dev.throttlelab.store.result.Recording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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

    /** The share that a confirmation aims at is the allowed one over e to this power. Its interval then fits the goal. */
    private static final double SAFE_SLACK = 1.5;

    /** On top of that, since the machine may be slower than in any window so far. */
    private static final double SPEED_MARGIN = 1.03;

    private static final int DEAR_WINDOWS = 2;

    /** @param least and {@code most}: for each replica */
    private record Tier(Service service, double least, double most, ServiceNeed need) {}

    private final Cell origin;
    private final Search search;
    private final List<Goal> replayedGoals;
    private final List<Observation> observations;
    private final List<Observation> generous;

    /** Today's windows and the generous ones. */
    private final List<Measurement> roomy;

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
        this.replayedGoals = goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY && goal.bound() > 0)
                .toList();
        this.observations = observations;
        this.generous = observations.stream()
                .takeWhile(window -> !window.isConfirmation() && isGenerous(window.cell(), cores))
                .toList();
        this.roomy = Stream.concat(today.stream(), generous.stream().map(Observation::measured))
                .toList();
        List<String> onPath = search.services().stream()
                .filter(name -> !RequestPath.isBeside(name, roomy) && isSampled(name))
                .toList();
        this.sized = onPath.isEmpty() ? search.services() : onPath;
        this.tiers =
                sized.stream().map(name -> tier(origin.service(name), cores)).toList();
    }

    private boolean isGenerous(Cell cell, int cores) {
        return search.services().stream().map(origin::service).allMatch(service -> {
            CpuLimit cpus = cell.service(service.name()).limits().cpus();
            return cpus == null
                    || cpus.equals(service.limits().cpus())
                    || cpus.equals(CpuLimit.of(
                            SearchRange.ofCpus(service, search, cores).loosest()));
        });
    }

    /** A service that ends before the load is not, and a limit from the search would make it one that must keep running. */
    private boolean isSampled(String name) {
        return roomy.isEmpty()
                || ServiceNeed.ofService(name, roomy).stream()
                        .anyMatch(own -> !own.probes().isEmpty());
    }

    private List<Measurement> generousOf(String name) {
        return ServiceNeed.ofService(
                name, generous.stream().map(Observation::measured).toList());
    }

    private Tier tier(Service service, int cores) {
        SearchRange range = SearchRange.ofCpus(service, search, cores);
        List<Measurement> own = generousOf(service.name());
        double used = ServiceNeed.meanCpus(own);
        double least = Math.max(
                Math.max(range.tightest(), search.from() == null ? LEAST_CPUS : 0),
                Math.ceil(LEAST_MULTIPLE * used * 100) / 100);
        double dear = dearCpus(service.name());
        ServiceNeed need = replayedGoals.stream()
                .filter(any -> !own.isEmpty())
                .map(goal -> replayed(service, dear, goal, range.loosest())
                        .corrected(service.name(), dear, sized, observations, goal))
                .max(Comparator.comparingDouble(ServiceNeed::knee))
                .orElse(ServiceNeed.guess(used));
        return new Tier(service, Math.min(least, range.loosest()), range.loosest(), need);
    }

    /** Its use in its dearest windows. The machine's speed wanders, and a service's work may grow dearer as it runs. */
    private double dearCpus(String name) {
        return observations.stream()
                .map(window -> ServiceNeed.meanCpus(ServiceNeed.ofService(name, List.of(window.measured()))))
                .sorted(Comparator.reverseOrder())
                .limit(DEAR_WINDOWS)
                .mapToDouble(Double::doubleValue)
                .average()
                .orElse(0);
    }

    /** From every window in which it had room, as if it had used these CPUs in each. */
    private ServiceNeed replayed(Service service, double cpus, Goal goal, double most) {
        List<ServiceNeed> needs = new ArrayList<>();
        for (Measurement own : ServiceNeed.ofService(service.name(), roomy)) {
            Recording recording = own.recording();
            if (recording != null) {
                double used = ServiceNeed.meanCpus(List.of(own));
                needs.add(
                        ServiceNeed.of(service, recording, used, goal, most).times(ServiceNeed.costRatio(cpus, used)));
            }
        }
        return needs.isEmpty() ? ServiceNeed.guess(cpus) : ServiceNeed.mean(needs);
    }

    /** Whether freezes of the sized services made a window miss this goal, so that their needs have learnt from it. */
    boolean explains(Goal goal, Measurement missed) {
        return replayedGoals.contains(goal) && ServiceNeed.blame(sized, sized, missed, goal) > 0.5;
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

    /** The total that fresh starts are expected to confirm. */
    double safe() {
        return SPEED_MARGIN * sum(tier -> cpus(tier, SAFE_SLACK));
    }

    /** Over the sized services and their replicas. */
    double total(Cell cell) {
        return sum(tier -> limitIn(cell, tier));
    }

    private static double limitIn(Cell cell, Tier tier) {
        return requireNonNullElse(cell.service(tier.service.name()).limits().cpus(), CpuLimit.of(tier.most))
                .cpus();
    }

    /** The services of the answer: the searched ones, and those to which the plan gives another limit than today's. */
    List<String> answered() {
        return origin.services().stream()
                .filter(service -> search.services().contains(service.name())
                        || !Objects.equals(
                                service.limits().cpus(), service.today().cpus()))
                .map(Service::name)
                .toList();
    }

    /** The limits of those that are not sized, over their replicas. */
    double kept() {
        return answered().stream()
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

    /** The cell with this total. After fresh starts that fell short, only the services that were to blame get more. */
    Cell cellAt(double total) {
        return raised(total).orElseGet(() -> divided(total));
    }

    private Cell divided(double total) {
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
        return rounded(total, tier -> cpus(tier, slack));
    }

    /**
     * The limits of the latest fresh starts, with the rest of a higher total given to the services whose freezes made
     * requests late in them. Empty if none did, or if those may not have so much.
     */
    private Optional<Cell> raised(double total) {
        List<Observation> starts =
                observations.stream().filter(Observation::isConfirmation).toList();
        if (starts.isEmpty() || total >= most()) {
            return Optional.empty();
        }
        Cell before = starts.get(starts.size() - 1).cell();
        ToDoubleFunction<Tier> late = tier -> starts.stream()
                .filter(start -> total(start.cell()) == total(before))
                .flatMapToDouble(start -> replayedGoals.stream()
                        .mapToDouble(goal -> ServiceNeed.late(tier.service.name(), sized, start.measured(), goal)))
                .sum();
        double all = tiers.stream().mapToDouble(late).sum();
        double more = total - total(before);
        ToDoubleFunction<Tier> cpus =
                tier -> limitIn(before, tier) + more * late.applyAsDouble(tier) / all / tier.service.replicas();
        return more > 0 && all > 0 && tiers.stream().allMatch(tier -> cpus.applyAsDouble(tier) <= tier.most)
                ? Optional.of(rounded(total, cpus))
                : Optional.empty();
    }

    /** Each limit has two decimals, but for the largest, which takes what is left. */
    private Cell rounded(double total, ToDoubleFunction<Tier> cpus) {
        Tier largest = tiers.stream()
                .max(Comparator.<Tier, Boolean>comparing(tier -> cpus.applyAsDouble(tier) < tier.most)
                        .thenComparingDouble(cpus))
                .orElseThrow();
        ToDoubleFunction<Tier> rounded = tier -> within(tier, Math.round(cpus.applyAsDouble(tier) * 100) / 100.0);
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
