package dev.throttlelab.report.html;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.chart.WorstEpisode;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the page's scripts can draw. Each kind has the script of its name. */
sealed interface Drawing {
    default String kind() {
        return getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    /**
     * Series against two axes.
     *
     * @param expected what the points' expected values are called
     * @param height in pixels
     */
    record Plot(Axis x, Axis y, List<Series> series, List<Rule> rules, String expected, int height) implements Drawing {
        static final int LOW = 180;
        static final int HIGH = 320;

        Plot(Axis x, Axis y, List<Series> series, List<Rule> rules, int height) {
            this(x, y, series, rules, "", height);
        }
    }

    /**
     * One value a row, for things that have names rather than places on an axis.
     *
     * @param span further values that the axis must reach, so that charts side by side share it
     */
    record Rows(Axis axis, List<Row> rows, List<Rule> rules, String expected, List<Double> span) implements Drawing {
        Rows(Axis axis, List<Row> rows, List<Rule> rules, String expected) {
            this(axis, rows, rules, expected, List.of());
        }
    }

    /** Requests as bars over frozen windows. */
    record Episode(WorstEpisode episode) implements Drawing {}

    /** An axis, whose ticks are the script's choice when none are given. */
    record Axis(String label, String unit, Scale scale, List<Tick> ticks) {
        Axis(String label, String unit, Scale scale) {
            this(label, unit, scale, List.of());
        }
    }

    record Tick(double value, String label) {}

    enum Scale {
        /** From zero. */
        @JsonProperty("linear")
        LINEAR,
        /** Linear, from the least value to the greatest. */
        @JsonProperty("tight")
        TIGHT,
        @JsonProperty("log")
        LOG,
        /** From zero, unless that would flatten the small values. */
        @JsonProperty("auto")
        AUTO
    }

    record Series(String label, Draw draw, List<Point> points) {}

    enum Draw {
        @JsonProperty("line")
        LINE,
        @JsonProperty("points")
        POINTS,
        @JsonProperty("both")
        BOTH
    }

    /**
     * One point of a series.
     *
     * @param y null for a gap in the line
     * @param tag a sign beside a point that is not a plain figure
     * @param note what the readout says in place of {@code x}
     */
    record Point(
            double x,
            @Nullable Double y,
            @Nullable Interval interval,
            @Nullable Double expected,
            @Nullable String tag,
            @Nullable String note) {
        Point(double x, @Nullable Double y) {
            this(x, y, null, null, null, null);
        }

        /** A latency, tagged when the truth may be any amount more. */
        static Point latency(double x, double millis, boolean lowerBound) {
            return new Point(x, millis, null, null, lowerBound ? FigureFormats.AT_LEAST : null, null);
        }

        Point noted(String text) {
            return new Point(x, y, interval, expected, tag, text);
        }
    }

    /** An end is null where the data cannot bound it. */
    record Interval(@Nullable Double low, @Nullable Double high) {}

    /** A named value, with the text that is written beside it. */
    record Row(
            String label,
            double value,
            String text,
            @Nullable Interval interval,
            @Nullable Double expected) {}

    /** A labelled line through a chart. In {@link Rows} every rule crosses the one axis. */
    record Rule(Lie lie, double value, String label) {}

    enum Lie {
        /** At a value of y. */
        @JsonProperty("level")
        LEVEL,
        /** At a value of x. */
        @JsonProperty("upright")
        UPRIGHT,
        /** At a value of x, and faint. */
        @JsonProperty("divider")
        DIVIDER
    }
}
