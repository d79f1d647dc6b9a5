package dev.throttlelab.analysis.comparison;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.profile.ProfileComparison;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches cells and gives each pair a verdict. */
public final class RunComparator {
    /** The change that matters unless the user names another. */
    public static final double DEFAULT_THRESHOLD = 0.1;

    private RunComparator() {}

    private record Match(MeasuredCell base, MeasuredCell candidate) {}

    /** The change that matters in a run: what its command gave, or else its plan. */
    public static double threshold(Manifest manifest) {
        Manifest.Gate given = manifest.invocation().gate();
        return given != null ? given.threshold() : threshold(manifest.baseline());
    }

    public static double threshold(@Nullable Baseline baseline) {
        return requireNonNullElse(baseline == null ? null : baseline.threshold(), DEFAULT_THRESHOLD);
    }

    /** Cells match when their settings agree on the axes of both runs. */
    public static Comparison between(StoredRun base, StoredRun candidate, double threshold) {
        if (base.manifest().watched() || candidate.manifest().watched()) {
            throw new BadPlanException(
                    "a watch cannot be compared, since its traffic was not controlled; `throttlelab history` shows several");
        }
        Set<String> axes = new LinkedHashSet<>(base.manifest().variedKeys());
        axes.addAll(candidate.manifest().variedKeys());
        axes.add("lab.kind");
        List<MeasuredCell> before = MeasuredCell.allOf(base);
        List<MeasuredCell> after = MeasuredCell.allOf(candidate);
        List<Match> matches = match(before, after, axes);
        Set<String> differences = new LinkedHashSet<>(differences(environment(base), environment(candidate)));
        matches.forEach(match -> differences.addAll(differences(
                match.base.summary().settings(), match.candidate.summary().settings())));
        boolean otherMachine = Stream.of("cpu_model", "cpus", Manifest.TARGET_CPUS, "kernel")
                .anyMatch(key -> !Objects.equals(
                        environment(base).get(key), environment(candidate).get(key)));
        List<CellVerdict> verdicts = verdicts(matches, new CellJudge(Pairing.SEPARATE, threshold, matches.size()));
        List<Diagnostic> findings = new ArrayList<>(List.of(VerdictExplainer.ofRun(verdicts)));
        ComparedProfiles.finding(verdicts).ifPresent(findings::add);
        if (otherMachine) {
            findings.add(ComparisonCode.MACHINES_DIFFER.with());
        }
        if (base.manifest().search() != null || candidate.manifest().search() != null) {
            findings.add(ComparisonCode.SEARCH_COMPARED.with());
        }
        base.damaged().forEach(line -> findings.add(ComparisonCode.BASE_DAMAGED.with(line)));
        candidate.damaged().forEach(line -> findings.add(ComparisonCode.NEW_RUN_DAMAGED.with(line)));
        return new Comparison(
                nameOf(base.manifest()),
                nameOf(candidate.manifest()),
                threshold,
                verdicts,
                findings,
                List.copyOf(differences),
                idsNotIn(before, matches.stream().map(Match::base)),
                idsNotIn(after, matches.stream().map(Match::candidate)),
                // A search may overload one of the values that it tries.
                unmeasured(after.stream()
                        .filter(cell -> candidate.manifest().search() == null
                                || cell.summary().status() != Status.VALID)
                        .toList()));
    }

    /** Each cell of a run against the one that has the baseline's value and agrees with it on the other axes. */
    public static Comparison within(StoredRun run, List<MeasuredCell> cells, Baseline baseline) {
        double threshold = threshold(run.manifest());
        Map<Boolean, List<MeasuredCell>> sides = cells.stream()
                .collect(Collectors.partitioningBy(cell ->
                        baseline.value().equals(cell.summary().settings().get(baseline.key()))));
        List<MeasuredCell> before = sides.getOrDefault(true, List.of());
        List<MeasuredCell> after = sides.getOrDefault(false, List.of());
        List<Match> matches = match(
                before,
                after,
                run.manifest().variedKeys().stream()
                        .filter(axis -> !axis.equals(baseline.key()))
                        .toList());
        List<CellVerdict> verdicts = new ArrayList<>();
        Set<String> unmeasured = new LinkedHashSet<>(unmeasured(after));
        List<Diagnostic> findings = new ArrayList<>();
        if (baseline.gate() == null) {
            verdicts.addAll(verdicts(matches, new CellJudge(Pairing.ADJACENT, threshold, matches.size())));
        } else {
            for (Match match : matches) {
                String id = match.candidate.summary().id();
                GateLook look = new GateLook(run.manifest(), run.trials(), id);
                if (!look.status().finished()) {
                    unmeasured.add(id);
                    findings.add(look.unfinished(id));
                } else if (measured(match.candidate)) {
                    verdicts.add(verdict(
                            match,
                            look.judged(),
                            look.status(),
                            look.notes(match.base.summary(), match.candidate.summary())));
                }
            }
        }
        ComparedProfiles.finding(verdicts).ifPresent(finding -> findings.add(0, finding));
        // With no verdict at all, the reason for that is the headline.
        findings.add(verdicts.isEmpty() ? findings.size() : 0, VerdictExplainer.ofRun(verdicts));
        return new Comparison(
                baseline.key() + "=" + baseline.value(),
                after.stream()
                        .map(cell -> cell.summary().settings().getOrDefault(baseline.key(), "none"))
                        .distinct()
                        .collect(Collectors.joining(", ", baseline.key() + "=", "")),
                threshold,
                verdicts,
                findings,
                List.of(),
                idsNotIn(before, matches.stream().map(Match::base)),
                idsNotIn(after, matches.stream().map(Match::candidate)),
                List.copyOf(unmeasured));
    }

    /** What identifies a cell across runs: its settings on these axes. */
    public static List<String> identity(Map<String, String> settings, Collection<String> axes) {
        return axes.stream().map(axis -> settings.getOrDefault(axis, "none")).toList();
    }

    /** A line for each name whose value differs. */
    public static List<String> differences(Map<String, String> base, Map<String, String> candidate) {
        return Stream.concat(base.keySet().stream(), candidate.keySet().stream())
                .distinct()
                .sorted()
                .filter(key -> !Objects.equals(base.get(key), candidate.get(key)))
                .map(key ->
                        key + ": " + base.getOrDefault(key, "not set") + " → " + candidate.getOrDefault(key, "not set"))
                .toList();
    }

    private static List<Match> match(List<MeasuredCell> before, List<MeasuredCell> after, Collection<String> axes) {
        Map<List<String>, MeasuredCell> byIdentity = new HashMap<>();
        before.forEach(cell -> byIdentity.putIfAbsent(identity(cell.summary().settings(), axes), cell));
        List<Match> matches = new ArrayList<>();
        for (MeasuredCell cell : after) {
            MeasuredCell base = byIdentity.get(identity(cell.summary().settings(), axes));
            if (base != null) {
                matches.add(new Match(base, cell));
            }
        }
        return matches;
    }

    private static List<CellVerdict> verdicts(List<Match> matches, CellJudge judge) {
        return matches.stream()
                .filter(match -> measured(match.candidate))
                .map(match -> {
                    CellJudge.Judged judged =
                            judge.judge(ChangeEstimator.between(match.base, match.candidate, judge.pairing()));
                    return verdict(
                            match,
                            judged,
                            null,
                            VerdictExplainer.ofTrials(match.base.summary(), match.candidate.summary(), judged));
                })
                .toList();
    }

    private static CellVerdict verdict(
            Match match, CellJudge.Judged judged, @Nullable GateStatus gate, List<Diagnostic> notes) {
        List<Figure> figures = judged.figures();
        List<ExtraCpu> extraCpu = figures.stream()
                .filter(figure -> figure.is(Comparison.CPU_PER_REQUEST) && figure.verdict() == Verdict.REGRESSED)
                .flatMap(cpu -> ExtraCpu.between(
                        match.base.summary(),
                        match.candidate.summary(),
                        cpu,
                        figures,
                        gate != null && gate.compilers() != null)
                        .stream())
                .toList();
        Optional<Figure> lead = figures.stream()
                .limit(1)
                .filter(figure -> figure.low() != null || figure.high() != null)
                .findAny();
        List<ProfileComparison> profiles = ComparedProfiles.between(match.base, match.candidate, gate != null);
        return new CellVerdict(
                match.candidate.summary().id(),
                judged.verdict(),
                lead.map(figure -> NumberFormats.tidy(figure.candidate() / figure.base()))
                        .orElse(null),
                lead.map(Figure::low).orElse(null),
                lead.map(Figure::high).orElse(null),
                figures,
                extraCpu,
                ComparedProfiles.changes(profiles),
                profiles,
                gate,
                Stream.concat(VerdictExplainer.ofCell(judged, extraCpu).stream(), notes.stream())
                        .toList());
    }

    private static boolean measured(MeasuredCell cell) {
        return cell.summary().status() == Status.VALID && !cell.summary().nothingSucceeded();
    }

    private static List<String> unmeasured(List<MeasuredCell> cells) {
        return idsNotIn(cells, cells.stream().filter(RunComparator::measured));
    }

    private static List<String> idsNotIn(List<MeasuredCell> cells, Stream<MeasuredCell> others) {
        Set<String> known = others.map(cell -> cell.summary().id()).collect(Collectors.toSet());
        return cells.stream()
                .map(cell -> cell.summary().id())
                .filter(id -> !known.contains(id))
                .toList();
    }

    private static Map<String, String> environment(StoredRun run) {
        Map<String, String> all = new HashMap<>(run.manifest().environment());
        all.putIfAbsent("runtime", run.manifest().runtime());
        all.put("plan", run.manifest().name());
        all.put("repetitions", Integer.toString(run.manifest().repetitions()));
        return all;
    }

    /** How a comparison names a run. Stored comparisons are traced to their base by it. */
    public static String nameOf(Manifest manifest) {
        return manifest.name() + " of " + manifest.startedAt() + VerdictExplainer.labels(manifest.labels());
    }
}
