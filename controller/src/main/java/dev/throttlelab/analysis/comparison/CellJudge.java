package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.statistics.distribution.BinomialDistribution;

/**
 * Gives the figures of one cell their verdicts, and the cell its own. Main figures must be decided before a cell is
 * unchanged. The others can raise an alarm, but hold the cell back only while they lean worse.
 *
 * @param cells how many cells share the allowance of false alarms
 */
record CellJudge(Pairing pairing, double threshold, int cells) {
    private static final double LEANING_CHANCE = 0.05;

    /** One trial in this many that is surely worse makes a figure lean. */
    private static final int LEANING_TRIALS = 5;

    /** The share of trials that a machine is assumed to disturb, and the chance allowed for those to look like harm. */
    private static final double DISTURBED = 0.05;

    private static final double DISTURBED_CHANCE = 0.025;

    /** A gate can wait for this many bad pairs. However often a machine disturbs one, so many seldom fall on one side. */
    private static final int GATE_WORSE_PAIRS = 5;

    /** Figures that share a chance of any false alarm in a whole run, if each were worse by exactly the threshold. */
    private enum Family {
        MAIN(0.04),
        SERVICES(0.01),
        OTHER(0.01);

        private final double falseAlarms;

        Family(double falseAlarms) {
            this.falseAlarms = falseAlarms;
        }
    }

    record Judged(Verdict verdict, List<Figure> figures) {}

    Judged judge(List<Evidence> all) {
        List<Figure> figures = new ArrayList<>();
        boolean heldBack = all.isEmpty();
        for (Evidence each : all) {
            Family family = family(each, all);
            long sharing = Math.max(
                    1,
                    all.stream()
                            .filter(other -> family(other, all) == family
                                    && other.change().canAlarm())
                            .count());
            double chance = family.falseAlarms / cells / sharing / looks();
            Change.Outcome outcome = each.change().judge(threshold, chance);
            Figure figure = figure(each, outcome, chance, leaningChance(each, sharing));
            figures.add(figure);
            // A gate need not spend its budget on the size of an improvement.
            boolean open = family == Family.MAIN && (!pairing.isGate() || outcome.mayBeWorse());
            heldBack |= figure.verdict() == Verdict.INCONCLUSIVE && (open || figure.leaningWorse());
        }
        Set<Verdict> found = figures.stream().map(Figure::verdict).collect(Collectors.toSet());
        if (found.contains(Verdict.REGRESSED) || heldBack) {
            return new Judged(found.contains(Verdict.REGRESSED) ? Verdict.REGRESSED : Verdict.INCONCLUSIVE, figures);
        }
        return new Judged(found.contains(Verdict.IMPROVED) ? Verdict.IMPROVED : Verdict.UNCHANGED, figures);
    }

    /** A gate's looks share most of their data, so that up to 16 cost about as much as these few separate ones. */
    private int looks() {
        return switch (pairing) {
            case SEPARATE, ADJACENT -> 1;
            case SLICED -> 4;
            case SIMULTANEOUS -> 5;
        };
    }

    /** Among many named requests or services, one could often lean by chance, and keep a gate going. */
    private double leaningChance(Evidence figure, long sharing) {
        return pairing == Pairing.SIMULTANEOUS && figure.part() != null ? LEANING_CHANCE / sharing : LEANING_CHANCE;
    }

    private Family family(Evidence figure, List<Evidence> all) {
        if (figure.isOfService()) {
            return Family.SERVICES;
        }
        return isMain(figure, all) ? Family.MAIN : Family.OTHER;
    }

    /** A gate rests on the steadiest figure that it has. */
    private boolean isMain(Evidence figure, List<Evidence> all) {
        if (figure.part() != null) {
            return false;
        }
        if (!pairing.isGate()) {
            return !figure.name().equals(Comparison.P50);
        }
        boolean hasCpu = all.stream().anyMatch(each -> each.name().equals(Comparison.CPU_PER_REQUEST));
        return figure.name().equals(hasCpu ? Comparison.CPU_PER_REQUEST : Comparison.P50);
    }

    private Figure figure(Evidence evidence, Change.Outcome outcome, double chance, double leaningChance) {
        Change change = evidence.change();
        int trials = evidence.trialHarms().size();
        long worse = evidence.worseTrials(threshold, chance);
        boolean repeated = worse >= worseTrialsNeeded(trials);
        // However many requests fail in one pair, it cannot tell a bad version from a bad start.
        boolean unrepeated = pairing == Pairing.SIMULTANEOUS && trials == 1 && outcome.verdict() != Verdict.UNCHANGED;
        Verdict bounded = unrepeated ? Verdict.INCONCLUSIVE : outcome.verdict();
        Verdict verdict = repeated ? Verdict.REGRESSED : bounded;
        // At even odds the bounds have no width, so that verdict is of the estimate alone.
        boolean leans = (worse > 0 && worse * LEANING_TRIALS >= trials)
                || (change.judge(threshold, 0.5).verdict() == Verdict.REGRESSED
                        && change.judge(0, leaningChance).verdict() == Verdict.REGRESSED);
        return new Figure(
                evidence.name(),
                evidence.isOfService() ? null : evidence.part(),
                evidence.isOfService() ? evidence.part() : null,
                verdict,
                change.base(),
                change.candidate(),
                outcome.low(),
                outcome.high(),
                verdict == Verdict.INCONCLUSIVE && !unrepeated ? outcome.detectable() : null,
                verdict == Verdict.INCONCLUSIVE && leans,
                repeated && evidence.isUneven(chance));
    }

    private int worseTrialsNeeded(int trials) {
        return pairing.isGate()
                ? GATE_WORSE_PAIRS
                : Math.max(
                        2, 1 + BinomialDistribution.of(trials, DISTURBED).inverseSurvivalProbability(DISTURBED_CHANCE));
    }
}
