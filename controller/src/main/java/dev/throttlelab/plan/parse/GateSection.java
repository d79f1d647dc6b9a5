package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Reads and checks a plan's {@code gate}. */
final class GateSection {
    /** The least number of pairs then spends half of the budget on warming up. */
    private static final int WARMUPS_IN_BUDGET = 2 * Gate.MIN_PAIRS;

    private final Settings plan;
    private final SourceLocation origin;

    private GateSection(Settings plan) {
        this.plan = plan;
        this.origin = plan.origin(Keys.GATE, Keys.GATE_THRESHOLD, Keys.GATE_BUDGET);
    }

    /** Null when the plan has no gate. */
    static @Nullable GateSection read(Settings plan) {
        return plan.isOn(Keys.GATE) || plan.isWritten(Keys.GATE_THRESHOLD) || plan.isWritten(Keys.GATE_BUDGET)
                ? new GateSection(plan)
                : null;
    }

    void check(List<Settings> cells, Map<String, SourceLocation> axes, ProblemList problems) {
        if (plan.namesUnder("baseline").isEmpty()) {
            problems.add(
                    origin,
                    "a gate needs a baseline; make the two versions an axis, and add one such as baseline: {target.image: api:old}");
        }
        if (plan.isWritten(Keys.BASELINE_THRESHOLD)) {
            problems.add(
                    plan.origin(Keys.BASELINE_THRESHOLD),
                    "a gate has its own threshold; move baseline.threshold to gate.threshold");
        }
        if (axes.containsKey(LoadKeys.DURATION.name())) {
            problems.add(
                    origin, "a gate sets the length of its windows, so load.duration cannot be an axis; remove it");
        }
        for (Key<?> shape : List.of(LoadKeys.STAGES, LoadKeys.REPLAY)) {
            if (cells.stream().anyMatch(cell -> cell.isWritten(shape))) {
                problems.add(
                        origin,
                        "a gate repeats a short window of steady load, which would lose the shape of " + shape.name()
                                + "; give load.rate, or remove the gate and keep the baseline");
            }
        }
        if (cells.stream().anyMatch(cell -> cell.isWritten(LoadKeys.K6))) {
            problems.add(
                    origin,
                    "a gate sends each request to both versions at set times, which k6 cannot do; remove the gate and keep the baseline");
        }
        Duration warmups = cells.stream()
                .map(cell -> cell.get(LoadKeys.WARMUP))
                .max(Comparator.naturalOrder())
                .orElseThrow()
                .multipliedBy(Gate.MIN_PAIRS);
        if (!plan.isInvalid(Keys.GATE_BUDGET) && warmups.compareTo(plan.get(Keys.GATE_BUDGET)) >= 0) {
            problems.add(
                    origin,
                    "a gate starts each version at least " + Gate.MIN_PAIRS + " times, and those warm-ups alone take "
                            + Units.duration(warmups) + "; raise gate.budget, or shorten load.warmup");
        }
    }

    /** Gives every cell the same window, since any two may be a pair. */
    void complete(List<Settings> cells) {
        if (plan.isInvalid(Keys.GATE_BUDGET)) {
            return;
        }
        cells.forEach(this::boundWarmup);
        List<Settings> steady =
                cells.stream().filter(cell -> cell.find(LoadKeys.RATE) != null).toList();
        steady.stream()
                .map(cell -> gate().window(cell.get(LoadKeys.RATE), burstSize(cell), cell.isOn(Keys.PROFILE)))
                .max(Comparator.naturalOrder())
                .map(window -> LoadKeys.DURATION.type().parse(Units.duration(window)))
                .ifPresent(window -> steady.forEach(cell -> cell.put(LoadKeys.DURATION.name(), window)));
    }

    /** A JVM's compilers go on for minutes, and a gate leaves their threads out. Pairs are the better use of its time. */
    private void boundWarmup(Settings cell) {
        if (cell.find(LoadKeys.WARMUP) == null && !cell.isWritten(LoadKeys.MAX_WARMUP)) {
            Duration share = Duration.ofSeconds(plan.get(Keys.GATE_BUDGET).toSeconds() / WARMUPS_IN_BUDGET);
            Duration bound = ObjectUtils.max(
                    ObjectUtils.min(share, CellBuilder.DEFAULT_MAX_WARMUP),
                    Journey.warmupFor(JourneySection.journeys(cell)),
                    Duration.ofSeconds(1));
            cell.put(
                    LoadKeys.MAX_WARMUP.name(),
                    new ParsedValue<>(bound, Units.duration(bound), SourceLocation.DEFAULT, false));
        }
    }

    private static int burstSize(Settings cell) {
        return cell.text(LoadKeys.ARRIVALS.name()).equals("bursts") ? cell.get(LoadKeys.BURST_SIZE) : 1;
    }

    Baseline addedTo(Baseline baseline) {
        return new Baseline(baseline.key(), baseline.value(), plan.get(Keys.GATE_THRESHOLD), gate());
    }

    private Gate gate() {
        return new Gate(plan.get(Keys.GATE_BUDGET).toMillis());
    }
}
