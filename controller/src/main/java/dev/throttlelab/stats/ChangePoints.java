package dev.throttlelab.stats;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * Finds where a series changed lastingly. Least squares splits its logarithms into level and sloping segments;
 * each split or slope must explain more than noise could. A step or a drift is marked when it passes the threshold.
 */
public final class ChangePoints {
    /** A level lasts when this many runs in a row show it. */
    public static final int LASTING = 3;

    private static final int MIN_SLOPE_LENGTH = 6;
    private static final double MIN_NOISE = 0.005;
    private static final double OUTLIER_DEVIATIONS = 3;
    private static final double MAX_CORRELATION = 0.9;

    /** Scales how far a fit understates the correlation. It was chosen in simulation, with {@code bench/statistics}. */
    private static final double BIAS = 10;

    /** A change of level is a step if this much of it shows between the runs on either side. */
    private static final double MIN_SUDDEN_SHARE = 0.5;

    /** The mean of the smallest four fifths of the gaps between normal draws, in standard deviations. */
    private static final double TRIMMED_GAP = 0.79;

    /** Sums of the first {@code i} values: of y, of y squared, and of y times its index. */
    private final double[] sum;

    private final double[] squares;
    private final double[] moment;
    private final double[] values;

    /** What a segment must explain among independent runs, and among these. */
    private final double independentPenalty;

    private final double penalty;

    private ChangePoints(double[] values, double independentPenalty, double correlation) {
        this.values = values;
        this.independentPenalty = independentPenalty;
        penalty = independentPenalty * (1 + correlation) / Math.pow(1 - correlation, 2);
        sum = new double[values.length + 1];
        squares = new double[values.length + 1];
        moment = new double[values.length + 1];
        for (int i = 0; i < values.length; i++) {
            sum[i + 1] = sum[i] + values[i];
            squares[i + 1] = squares[i] + values[i] * values[i];
            moment[i + 1] = moment[i] + values[i] * i;
        }
    }

    /** A segment from {@code start}, with its fitted first and last values. */
    private record Segment(int start, double first, double last, double cost) {}

    /** A step or a drift that began at an index of the series, with the typical values on either side. */
    public record Shift(int index, double before, double after, boolean drift) {}

    /**
     * Finds the steps and drifts of a series.
     *
     * @param offset added to each value before its logarithm is taken, so that zero has one
     * @param threshold the smallest relative change to report
     * @param chance the probability allowed for a false report in this series
     */
    public static List<Shift> in(double[] series, double offset, double threshold, double chance) {
        int count = series.length;
        DoubleSummaryStatistics range = Arrays.stream(series).summaryStatistics();
        if (count < 2 * LASTING || range.getMin() == range.getMax()) {
            return List.of();
        }
        double minStep = Math.log1p(threshold);
        double[] logs =
                Arrays.stream(series).map(value -> Math.log(value + offset)).toArray();
        double noise = noise(logs);
        double minDeviation = noise
                * TDistribution.of(Math.max(4, count / 2.0))
                        .inverseSurvivalProbability(chance / (count - 2 * LASTING + 1));
        double[] cleaned = withoutOutliers(logs, noise);
        List<Segment> segments = segments(cleaned, minDeviation * minDeviation);

        List<Shift> shifts = new ArrayList<>();
        DoubleUnaryOperator value = log -> Math.max(range.getMin(), Math.exp(log) - offset);
        double anchor = segments.get(0).first;
        double previous = anchor;
        int movingSince = -1;
        for (Segment segment : segments) {
            int run = segment.start;
            if (Math.abs(segment.first - previous) > minStep) {
                boolean gradual = jump(cleaned, run) / (segment.first - previous) < MIN_SUDDEN_SHARE;
                shifts.add(new Shift(run, value.applyAsDouble(previous), value.applyAsDouble(segment.first), gradual));
                anchor = segment.first;
                movingSince = -1;
            }
            if (movingSince < 0 && segment.last != anchor) {
                movingSince = run;
            }
            if (Math.abs(segment.last - anchor) > minStep) {
                shifts.add(
                        new Shift(movingSince, value.applyAsDouble(anchor), value.applyAsDouble(segment.last), true));
                anchor = segment.last;
                movingSince = -1;
            }
            previous = segment.last;
        }
        return shifts;
    }

    /**
     * A machine's speed wanders, so a run resembles the one before it. Gaps between neighbours then understate the noise,
     * and a mean of runs averages less of it away. Segments absorb some of that wander, so the penalty is raised to suit
     * the correlation that they leave, until no more of them go.
     */
    private static List<Segment> segments(double[] logs, double penalty) {
        List<Segment> segments = new ChangePoints(logs, penalty, 0).partition(logs.length);
        double correlation = 0;
        while (segments.size() > 1 || segments.get(0).first != segments.get(0).last) {
            double left = Math.min(MAX_CORRELATION, residualCorrelation(logs, segments));
            if (left <= correlation) {
                break;
            }
            correlation = left;
            segments = new ChangePoints(logs, penalty, left).partition(logs.length);
        }
        return segments;
    }

    private static double residualCorrelation(double[] logs, List<Segment> segments) {
        double squares = logs.length * MIN_NOISE * MIN_NOISE;
        double products = 0;
        for (int index = 0; index < segments.size(); index++) {
            Segment segment = segments.get(index);
            int end = index + 1 < segments.size() ? segments.get(index + 1).start : logs.length;
            double slope = (segment.last - segment.first) / (end - segment.start - 1);
            double previous = 0;
            for (int i = segment.start; i < end; i++) {
                double residual = logs[i] - segment.first - slope * (i - segment.start);
                squares += residual * residual;
                products += residual * previous;
                previous = residual;
            }
        }
        // Each fitted level, and each boundary, lowers the correlation of what it leaves.
        double correlation = products / squares;
        return correlation
                + (segments.size() + BIAS * (2 * segments.size() - 1) * Math.max(0, correlation)) / logs.length;
    }

    /** How far the runs from {@code start} on lie from those just before. */
    private static double jump(double[] logs, int start) {
        return Moments.mean(Arrays.copyOfRange(logs, start, start + LASTING))
                - Moments.mean(Arrays.copyOfRange(logs, start - LASTING, start));
    }

    /** From the gaps between neighbours, since a step or an outlier affects only one or two of them. */
    private static double noise(double[] logs) {
        double gap = IntStream.range(1, logs.length)
                .mapToDouble(i -> Math.abs(logs[i] - logs[i - 1]))
                .sorted()
                .limit((logs.length - 1) * 4L / 5)
                .average()
                .orElse(0);
        return Math.max(MIN_NOISE, gap / TRIMMED_GAP);
    }

    /** A running median keeps a step where it is, and removes what lasted fewer than {@link #LASTING} runs. */
    private static double[] withoutOutliers(double[] logs, double noise) {
        int width = 2 * LASTING - 1;
        return IntStream.range(0, logs.length)
                .mapToDouble(i -> {
                    int from = Math.max(0, Math.min(i - width / 2, logs.length - width));
                    double median =
                            Arrays.stream(logs, from, from + width).sorted().toArray()[width / 2];
                    return Math.abs(logs[i] - median) > OUTLIER_DEVIATIONS * noise ? median : logs[i];
                })
                .toArray();
    }

    /** The cheapest segments that cover the series, by dynamic programming over where each ends. */
    private List<Segment> partition(int count) {
        double[] cheapest = new double[count + 1];
        Segment[] ending = new Segment[count + 1];
        Arrays.fill(cheapest, 1, count + 1, Double.POSITIVE_INFINITY);
        for (int end = LASTING; end <= count; end++) {
            for (int start = 0; start <= end - LASTING; start++) {
                Segment segment = fit(start, end);
                if (cheapest[start] + segment.cost < cheapest[end]) {
                    cheapest[end] = cheapest[start] + segment.cost;
                    ending[end] = segment;
                }
            }
        }
        Deque<Segment> segments = new ArrayDeque<>();
        for (int end = count; end > 0; end = ending[end].start) {
            segments.addFirst(ending[end]);
        }
        return List.copyOf(segments);
    }

    private Segment fit(int start, int end) {
        double length = end - start;
        double mean = (sum[end] - sum[start]) / length;
        // Wander cannot explain a jump that is far beyond the other gaps between neighbours.
        boolean sudden = start > 0 && Math.pow(values[start] - values[start - 1], 2) > 2 * independentPenalty;
        double cost = squares[end] - squares[start] - length * mean * mean + (sudden ? independentPenalty : penalty);
        double covariance = moment[end] - moment[start] - (start + end - 1) / 2.0 * length * mean;
        double slope = covariance / (length * (length * length - 1) / 12);
        double gain = slope * covariance - penalty;
        double half = slope * (length - 1) / 2;
        return length >= MIN_SLOPE_LENGTH && gain > 0
                ? new Segment(start, mean - half, mean + half, cost - gain)
                : new Segment(start, mean, mean, cost);
    }
}
