package dev.throttlelab.run.source;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.GateLook;
import dev.throttlelab.analysis.comparison.GateStatus;
import dev.throttlelab.analysis.comparison.GateStatus.Ending;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.run.trial.LiveStarts;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A gate's trials: one pair of fresh starts at a time. Each side has drivers and a network of its own, and both get the same
 * requests in one window.
 */
public final class GateSource implements TrialSource {
    private final Plan plan;
    private final Gate gate;
    private final Console console;
    private final Manifest manifest;
    private final List<Trial> trials;
    private final Map<String, String> bases;

    /** The ids of the cells that this run has still to judge. The first is under way. */
    private final Deque<String> candidates;

    /** Of the pair under way: its number, and its cells by side. */
    private int number;

    private List<Cell> sides = List.of();

    public GateSource(Plan plan, StoredRun stored, Console console) {
        this.plan = plan;
        this.gate = requireNonNull(Baseline.gateOf(plan.baseline()));
        this.console = console;
        this.manifest = stored.manifest();
        this.trials = new ArrayList<>(stored.trials());
        this.bases = GateLook.bases(manifest);
        this.candidates = new ArrayDeque<>(bases.keySet());
    }

    /** What the two versions of the plan's gate would share, and must not. */
    public static List<String> refusals(Plan plan) {
        if (Baseline.gateOf(plan.baseline()) == null) {
            return List.of();
        }
        List<String> reasons = new ArrayList<>();
        if (plan.cells().stream().anyMatch(cell -> cell.contention() != null)) {
            reasons.add(
                    "a gate has both versions up at once, so each would meet the other's tenants too; remove contention, or the gate");
        }
        List<Target> targets = plan.cells().stream().map(Cell::target).toList();
        if (targets.stream().anyMatch(target -> target instanceof Target.Command command && command.port() != null)) {
            reasons.add(
                    "a gate has both versions up at once, so they cannot share target.port; leave it out, and listen on the port in $PORT");
        }
        plan.cells().stream()
                .flatMap(cell -> cell.writableMounts().stream())
                .map(mount ->
                        "a gate has both versions and their services up at once, so they cannot share the writable mount at "
                                + mount.destination() + "; add :ro to it, leave it out, or remove the gate")
                .distinct()
                .forEach(reasons::add);
        if (loadsOneServiceTwice(plan.cells(), requireNonNull(plan.baseline()))) {
            reasons.add(
                    "a gate loads both versions at once, so they cannot be one running service; give each its own address in target.url and its own counters, or remove the gate and keep the baseline");
        }
        return reasons;
    }

    /** Its counters would hold the work of both sides, and its queue the requests of both. */
    private static boolean loadsOneServiceTwice(List<Cell> cells, Baseline baseline) {
        Map<Boolean, Set<String>> used = cells.stream()
                .collect(Collectors.partitioningBy(
                        cell -> baseline.value().equals(cell.settings().get(baseline.key())),
                        Collectors.flatMapping(cell -> runningParts(cell.target()), Collectors.toSet())));
        return !Collections.disjoint(requireNonNull(used.get(true)), requireNonNull(used.get(false)));
    }

    private static Stream<String> runningParts(Target target) {
        return target instanceof Target.Url url
                ? Stream.of(url.url().value(), url.container(), url.cgroup()).filter(Objects::nonNull)
                : Stream.empty();
    }

    /** A failure may have been an outage that is over, so a resumed run tries one more pair. */
    @Override
    public List<PendingTrial> first() {
        while (!candidates.isEmpty()) {
            GateStatus status = look(candidates.getFirst()).status();
            if (!status.finished()) {
                return List.of(nextPair(status));
            }
            candidates.removeFirst();
        }
        return List.of();
    }

    @Override
    public List<PendingTrial> after(PendingTrial done, List<Trial> results) {
        trials.addAll(results);
        GateLook look = look(candidates.getFirst());
        console.say("pair " + number + "  " + describe(look));
        if (look.status().ending() == Ending.UNFINISHED) {
            return List.of(nextPair(look.status()));
        }
        candidates.removeFirst();
        return first();
    }

    /** A pair is found by its cells, so a side that was given up gets a record too, after that of the side that failed. */
    @Override
    public List<MeasuredWindow> measure(PendingTrial pair, LiveStarts starts) {
        Instant began = Instant.now();
        List<PendingTrial> both =
                sides.stream().map(cell -> side(cell, pair.repetition())).toList();
        List<Optional<TrialOutcome>> outcomes =
                starts.measurePair(both.stream().map(PendingTrial::window).toList());
        return Stream.of(0, 1)
                .sorted(Comparator.comparing(side -> outcomes.get(side).isEmpty()))
                .map(side -> new MeasuredWindow(
                        both.get(side), 1, began, outcomes.get(side).orElseGet(() -> givenUp(sides.get(1 - side)))))
                .toList();
    }

    private PendingTrial nextPair(GateStatus status) {
        Cell candidate = cell(candidates.getFirst());
        Cell base = cell(requireNonNull(bases.get(candidate.id())));
        number = status.pairs() + status.lostPairs() + 1;
        // A slot's drivers and network may favour a side, so the cells take turns.
        sides = number % 2 == 1 ? List.of(base, candidate) : List.of(candidate, base);
        console.say("pair " + number + "  " + candidate.id() + " against " + base.id() + "  at most "
                + TimeEstimates.format(Duration.ofMillis(gate.budgetMillis() - status.elapsedMs())) + " left");
        int pair = trials.stream()
                .mapToInt(trial -> Gate.pairOf(trial.repetition()) + 1)
                .max()
                .orElse(0);
        return side(sides.get(0), Gate.repetition(pair, 0));
    }

    private static TrialOutcome givenUp(Cell failed) {
        return new TrialOutcome.Failed(List.of("its partner " + failed.id() + " failed"), "");
    }

    private static PendingTrial side(Cell cell, int repetition) {
        return new PendingTrial(cell, repetition, cell.id(), Trial.Purpose.GATE, 1);
    }

    private GateLook look(String id) {
        return new GateLook(manifest, trials, id);
    }

    private Cell cell(String id) {
        return plan.cells().stream()
                .filter(cell -> cell.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    private static String describe(GateLook look) {
        if (look.latestLoss().isPresent()) {
            return "lost: " + look.latestLoss().orElseThrow().message();
        }
        String cpu = look.figures().stream()
                .filter(figure -> figure.is(Comparison.CPU_PER_REQUEST))
                .map(figure -> "CPU per request " + NumberFormats.millis(figure.base()) + " → "
                        + NumberFormats.millis(figure.candidate()) + "  ")
                .collect(Collectors.joining());
        return cpu + (look.status().finished() ? look.verdict().word() : "undecided");
    }
}
