package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and checks a plan's {@code gate}. */
final class GateSection {
    /** A slice is a second long, or longer if it would hold fewer requests than this. */
    private static final int MIN_SLICE_REQUESTS = 20;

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
            problems.add(origin, "a gate sets the length of its slices, so load.duration cannot be an axis; remove it");
        }
        for (Key<?> shape : List.of(LoadKeys.STAGES, LoadKeys.REPLAY)) {
            if (cells.stream().anyMatch(cell -> cell.isWritten(shape))) {
                problems.add(
                        origin,
                        "a gate cuts a steady load into slices, which would lose the shape of " + shape.name()
                                + "; give load.rate, or remove the gate and keep the baseline");
            }
        }
        if (cells.stream().anyMatch(cell -> cell.isWritten(LoadKeys.K6))) {
            problems.add(
                    origin,
                    "a gate takes turns between two versions every second, and k6 cannot pause like that; remove the gate and keep the baseline");
        }
        Duration warmups = cells.stream()
                .map(cell -> cell.get(LoadKeys.WARMUP))
                .max(Comparator.naturalOrder())
                .orElseThrow()
                .multipliedBy(2L * Gate.MIN_PAIRS);
        if (!plan.isInvalid(Keys.GATE_BUDGET) && warmups.compareTo(plan.get(Keys.GATE_BUDGET)) >= 0) {
            problems.add(
                    origin,
                    "a gate starts each version at least " + Gate.MIN_PAIRS + " times, and those warm-ups alone take "
                            + Units.duration(warmups) + "; raise gate.budget, or shorten load.warmup");
        }
    }

    /** Makes a cell's window one slice. */
    void complete(Settings cell) {
        Double rate = cell.find(LoadKeys.RATE);
        if (rate != null) {
            int group = cell.text(LoadKeys.ARRIVALS.name()).equals("bursts") ? cell.get(LoadKeys.BURST_SIZE) : 1;
            double seconds = Math.ceil(Math.max(MIN_SLICE_REQUESTS, group) / rate);
            cell.put(
                    LoadKeys.DURATION.name(),
                    LoadKeys.DURATION.type().parse(Math.round(Math.min(seconds, 3600)) + "s"));
        }
    }

    Baseline addedTo(Baseline baseline) {
        return new Baseline(
                baseline.key(),
                baseline.value(),
                plan.get(Keys.GATE_THRESHOLD),
                new Gate(plan.get(Keys.GATE_BUDGET).toMillis()));
    }
}
