package dev.throttlelab.search;

import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.store.result.Trial;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * Chooses the value for the next fresh start. The first comes from the narrowing. After that the fresh starts decide: the
 * value rises while they miss the goals, and falls if they meet them with much to spare.
 */
final class CandidateChooser {
    /** A value whose interval is still too wide after this many more starts than the least is too near the boundary. */
    private static final int EXTRA_STARTS = 3;

    /** An interval fits under a goal at about this multiple of the headroom that just meets it. */
    private static final double AIM = 1.25;

    /** Added to that, since starts differ in speed however little headroom there is. */
    private static final double SPEED_MARGIN = Math.log(1.04);

    private static final double MAX_MARGIN = Math.log(1.12);

    /** A larger spread of the cost comes from the limits themselves, as when a runtime sizes its pools by them. */
    private static final double MAX_DRIFT = Math.log(1.1);

    private static final double MIN_STEP = Math.log(1.04);
    private static final double MAX_STEP = Math.log(1.12);

    /** The part of the wanted margin that a value must show to get another start, for each start that it has had. */
    private static final double MARGIN_PER_START = 0.1;

    /** A confirmed value this far above the boundary is worth the time to try a tighter one. */
    private static final double WASTEFUL = Math.log(1.2);

    private static final double MIN_GAIN = Math.log(1.07);

    private final SearchState state;
    private final SearchRange range;
    private final Optional<MeasuredValue> confirmed;

    /** Added to every margin. The slow stretches of a long run make its tail, and a few short windows may miss them. */
    private final double drift;

    CandidateChooser(SearchState state) {
        this.state = state;
        this.range = state.range;
        this.drift = Math.min(MAX_DRIFT, state.costSpread());
        this.confirmed = state.candidates.stream()
                .filter(starts -> Confirmation.holds(state.goals, starts))
                .min(Comparator.comparingDouble(starts -> starts.level));
    }

    /** The tightest value that is confirmed. */
    Optional<MeasuredValue> confirmed() {
        return confirmed;
    }

    /** Empty when no other value is worth trying. */
    OptionalDouble next() {
        if (state.candidates.isEmpty()) {
            return OptionalDouble.of(first());
        }
        MeasuredValue last = state.candidates.get(state.candidates.size() - 1);
        if (confirmed.filter(last::equals).isEmpty() && deservesAnotherStart(last)) {
            return OptionalDouble.of(last.value);
        }
        return confirmed.map(this::tighterThan).orElseGet(() -> looserThan(last));
    }

    private double first() {
        MeasuredValue best = state.best().orElseThrow();
        Optional<MeasuredValue> miss = state.missBelow(best.level);
        if (miss.isPresent() && miss.get().isUnaffectedByQuota()) {
            return miss.get().value;
        }
        if (best.value == range.tightest() && aim(best) <= best.level) {
            return best.value;
        }
        Optional<StackGuide> guide = StackGuide.of(state);
        if (guide.isPresent()) {
            return range.atLeast(guide.get().aim());
        }
        // Where latency jumps at some value, the estimate does not see it, but the bracket does.
        return range.atLeast(
                Math.max(best.level, Math.min(best.level + MAX_MARGIN + MIN_STEP + drift, aimOfAll(best))));
    }

    private boolean deservesAnotherStart(MeasuredValue starts) {
        int count = starts.trials.size();
        boolean lastResort =
                starts.isUnaffectedByQuota() || starts.wouldMissWithoutQuota() || starts.value == range.loosest();
        if (!starts.met()) {
            // One stall of the machine must not end a search.
            return lastResort && count < Confirmation.MIN_STARTS;
        }
        double boundary = starts.boundary(1);
        double wanted = (aim(starts) - boundary) * Math.min(Confirmation.MIN_STARTS + 1, count) * MARGIN_PER_START;
        return count < Confirmation.startsNeeded(state, starts.value) + EXTRA_STARTS
                && (lastResort || !starts.isInformative() || starts.level - boundary >= wanted);
    }

    private OptionalDouble looserThan(MeasuredValue failed) {
        if (failed.value == range.loosest()) {
            return OptionalDouble.empty();
        }
        boolean machine = failed.cause() == TailCause.CPU_WAIT || failed.cause() == TailCause.DRIVER;
        if (failed.isUnaffectedByQuota() && machine) {
            return OptionalDouble.empty();
        }
        if (failed.isUnaffectedByQuota() || failed.wouldMissWithoutQuota()) {
            // A runtime may size its pools by the limit, so more can help without any throttling. One try settles that.
            return OptionalDouble.of(range.loosest());
        }
        double growth = Math.pow(2, Math.max(0, state.candidates.size() - 2));
        double most = failed.isSaturated() ? Math.max(MAX_STEP, failed.floor() - failed.level + MAX_STEP) : MAX_STEP;
        double wanted = failed.isSaturated()
                ? most
                : StackGuide.of(state).map(StackGuide::aim).orElseGet(() -> aimOfAll(failed)) - failed.level;
        return OptionalDouble.of(
                range.atLeast(failed.level + Math.max(growth * MIN_STEP, Math.min(growth * most, wanted))));
    }

    private OptionalDouble tighterThan(MeasuredValue held) {
        Optional<StackGuide> guide = StackGuide.of(state);
        if (guide.isPresent()) {
            return guide.get().tighterThan(held);
        }
        if (held.level - held.boundary(1) < WASTEFUL + drift) {
            return OptionalDouble.empty();
        }
        double failed = Stream.concat(
                        state.candidates.stream().map(starts -> starts.level),
                        state.unmeasurable(Trial.Purpose.SEARCH).stream().map(trial -> range.level(state.value(trial))))
                .filter(level -> level < held.level)
                .reduce(Double.NEGATIVE_INFINITY, Math::max);
        // The estimate does not reach far, so a wide gap is halved instead.
        double middle = (failed + held.level) / 2;
        boolean wide = Double.isFinite(failed) && held.level - middle > WASTEFUL;
        double value = range.atLeast(wide ? middle : Math.max(aim(held), Math.max(middle, held.level - 2 * WASTEFUL)));
        return held.level - range.level(value) < leastGain(value) ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    /** Another confirmation must gain twice as much if it would spend more time on starts and warm-ups than on windows. */
    private double leastGain(double value) {
        SearchStep start = Confirmation.start(state, value);
        boolean slow =
                state.costMillis(start) > 2 * start.cell().load().duration().toMillis();
        return slow ? 2 * MIN_GAIN : MIN_GAIN;
    }

    private double aim(MeasuredValue measured) {
        return withMargin(measured.boundary(1), measured.boundary(AIM));
    }

    private double aimOfAll(MeasuredValue otherwise) {
        return withMargin(
                BoundaryEstimate.of(state, 1).orElse(otherwise.boundary(1)),
                BoundaryEstimate.of(state, AIM).orElse(otherwise.boundary(AIM)));
    }

    private double withMargin(double boundary, double aim) {
        return Math.min(boundary + MAX_MARGIN, aim + SPEED_MARGIN) + drift;
    }
}
