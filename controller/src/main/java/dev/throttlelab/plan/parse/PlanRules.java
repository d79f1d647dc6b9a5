package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.RawEntries;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks what holds for a plan as a whole: one kind of target, goals that can be measured, and no cell twice. */
final class PlanRules {
    private PlanRules() {}

    /** The plan's kind of target; keys of other kinds are problems. Without one, nothing more can be checked. */
    static TargetKind kind(List<RawEntries.Leaf> leaves, SourceLocation plan, ParseContext context) {
        ProblemList problems = context.problems();
        TargetKind kind = TargetKind.of(
                        leaves.stream().map(RawEntries.Leaf::name).toList())
                .orElse(null);
        if (kind == null) {
            Optional<RawEntries.Leaf> part = leaves.stream()
                    .filter(leaf -> leaf.name().matches("(target|lab)\\..*"))
                    .findFirst();
            problems.add(
                    part.map(RawEntries.Leaf::origin).orElse(plan),
                    "there is nothing to measure; add target.burn, target.image, target.compose, target.manifests, target.command, target.url or lab.kind");
            throw context.refusal();
        }
        for (RawEntries.Leaf leaf : leaves) {
            if (!leaf.key().kinds().contains(kind)) {
                String owners = leaf.key().kinds().stream()
                        .sorted()
                        .map(owner -> owner.marker)
                        .filter(marker -> !marker.equals(leaf.name()))
                        .collect(Collectors.joining(" or "));
                boolean isMarker = TargetKind.of(List.of(leaf.name())).isPresent();
                problems.add(
                        leaf.origin(),
                        leaf.name() + " does not apply to " + kind.description + "; remove it, or "
                                + (isMarker ? "remove " : "give " + owners + " in place of ") + kind.marker);
            }
        }
        return kind;
    }

    static void check(
            Settings plan,
            TargetKind kind,
            List<Settings> cells,
            Map<String, SourceLocation> axes,
            ProblemList problems) {
        Settings first = cells.get(0);
        if (kind != TargetKind.LAB) {
            LoadShapes.check(cells, problems);
        }
        for (Key<?> key : List.of(LoadKeys.MAX_WARMUP, LoadKeys.FAST_WARMUP)) {
            if (first.isWritten(key) && cells.stream().allMatch(cell -> cell.find(LoadKeys.WARMUP) != null)) {
                problems.add(first.origin(key), key.name() + " would go unused; add warmup: auto, or remove it");
            }
        }
        if (kind == TargetKind.URL
                && !first.isWritten(TargetKeys.URL_CONTAINER)
                && !first.isWritten(TargetKeys.URL_CGROUP)) {
            for (Goal goal : plan.list(Keys.GOALS)) {
                if (goal.metric() == Goal.Metric.THROTTLED || goal.metric() == Goal.Metric.CPU_PER_REQUEST) {
                    problems.add(
                            plan.origin(Keys.GOALS),
                            "the goal " + goal.text()
                                    + " needs the target's counters; add target.container or target.cgroup, or remove the goal");
                }
            }
        }
        if (kind == TargetKind.URL
                && plan.list(Keys.GOALS).stream().anyMatch(goal -> goal.metric() == Goal.Metric.STARTUP)) {
            problems.add(
                    plan.origin(Keys.GOALS),
                    "the run does not start a url target, so it cannot time that; remove the startup goal");
        }
        Map<String, String> shortNames = Cells.shortNames(List.copyOf(axes.keySet()));
        Set<String> ids = new HashSet<>();
        for (Settings cell : cells) {
            String id = Cells.id(shortNames, cell::text);
            if (!ids.add(id) && axes.keySet().stream().noneMatch(cell::isInvalid)) {
                problems.add(
                        axes.values().stream().findFirst().orElse(cell.origin()),
                        "the cell " + id
                                + " appears twice; remove the repeated value or combination, and use repetitions to measure again");
                return;
            }
        }
    }
}
