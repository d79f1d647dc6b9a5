package dev.throttlelab.report.document;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.throttlelab.analysis.chart.WorstEpisode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data of a chart. The page picks the script that draws it by the type name. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
public sealed interface Drawing {
    /** Series against two axes. {@code expected} names the points' expected values; the height is in pixels. */
    @JsonTypeName("plot")
    record Plot(Axis x, Axis y, List<Series> series, List<Rule> rules, String expected, int height) implements Drawing {
        public static final int SHORT = 180;
        public static final int TALL = 320;
    }

    /** One labelled value per row. The axis also covers {@code span}, so that several charts can share it. */
    @JsonTypeName("rows")
    record Rows(Axis axis, List<Row> rows, List<Rule> rules, String expected, List<Double> span) implements Drawing {}

    /** A stacked bar for each row, with a share for each of {@code parts}. */
    @JsonTypeName("shares")
    record Shares(List<String> parts, List<Bar> bars) implements Drawing {}

    record Bar(String label, String text, List<Double> shares) {}

    /** Requests as bars over frozen intervals. */
    @JsonTypeName("episode")
    record Episode(WorstEpisode episode) implements Drawing {}

    /** Requests as bars, over a lane of freezes for each service. */
    @JsonTypeName("lanes")
    record Lanes(WorstEpisode episode, List<Lane> lanes) implements Drawing {}

    /** A page that draws a flame graph, and the graph's height in pixels. */
    @JsonTypeName("flame")
    record Framed(String page, int height) implements Drawing {}

    /** The verdict on a service's quota is in words. */
    record Lane(String name, String verdict, boolean blamed, List<WorstEpisode.Freeze> freezes) {}

    /** The script chooses the ticks when none are given. */
    record Axis(String label, String unit, Scale scale, List<Tick> ticks) {
        public Axis(String label, String unit, Scale scale) {
            this(label, unit, scale, List.of());
        }
    }

    record Tick(double value, String label) {}

    enum Scale {
        /** From zero. */
        LINEAR,
        /** Linear, from the least value to the greatest. */
        TIGHT,
        LOG,
        /** Linear, unless that would flatten the small values. */
        AUTO
    }

    record Series(String label, Marks marks, List<Point> points) {}

    enum Marks {
        LINE,
        POINTS,
        BOTH
    }

    /**
     * One point of a series.
     *
     * @param y null for a gap in the line
     * @param tag a sign that qualifies the value
     * @param note what the tooltip says in place of {@code x}
     */
    record Point(
            double x,
            @Nullable Double y,
            @Nullable Interval interval,
            @Nullable Expected expected,
            @Nullable String tag,
            @Nullable String note) {
        public Point(double x, @Nullable Double y) {
            this(x, y, null, null, null, null);
        }

        public static Point latency(double x, double millis, boolean lowerBound) {
            return new Point(x, millis, null, null, lowerBound ? FigureFormats.AT_LEAST : null, null);
        }

        public Point withNote(String text) {
            return new Point(x, y, interval, expected, tag, text);
        }
    }

    /** What a model or a theory expects in place of a measured value. */
    record Expected(double value, @Nullable Interval range) {
        public static @Nullable Expected of(@Nullable Double value) {
            return value == null ? null : new Expected(value, null);
        }
    }

    /** An end is null where the data cannot bound it. */
    record Interval(@Nullable Double low, @Nullable Double high) {
        public static @Nullable Interval of(@Nullable Double low, @Nullable Double high) {
            return low == null && high == null ? null : new Interval(low, high);
        }
    }

    /** A labelled value, with the text that is written beside it. */
    record Row(
            String label,
            double value,
            String text,
            @Nullable Interval interval,
            @Nullable Expected expected) {}

    /** A labelled line through a chart. In {@link Rows} every rule crosses the one axis. */
    record Rule(Direction direction, double value, String label) {}

    /** A {@code DIVIDER} is vertical and faint. */
    enum Direction {
        HORIZONTAL,
        VERTICAL,
        DIVIDER
    }
}
