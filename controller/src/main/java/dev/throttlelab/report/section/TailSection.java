package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.MISSING;
import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.percent;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the target was doing while its slowest 1% of requests were open, and the cause of that tail. */
public final class TailSection {
    private static final int MAX_BARS = 40;
    private static final String KEY = "Frozen: the quota was used up. CPU wait: ready to run, but no CPU was free. "
            + "Idle: waiting for a dependency, a lock or a timer. The cause need not be the largest share: it is the "
            + "quota when p99 would be much lower without the limit.";

    private record Part(String name, TableBuilder.Getter<TailSummary, Double> share) {}

    /** Those that a tail has never overlap. A watch has the last, since its counters cannot tell those two apart. */
    private static final List<Part> PARTS = List.of(
            new Part("frozen", TailSummary::frozenShare),
            new Part("CPU wait", TailSummary::cpuWaitShare),
            new Part("running", TailSummary::runningShare),
            new Part("idle", TailSummary::idleShare),
            new Part("idle or CPU wait", TailSection::idleOrWaitingShare));

    /** For a tail of which only the frozen share is known, as in a prediction. Only a bar needs it. */
    private static final Part NOT_FROZEN =
            new Part("not frozen", tail -> tail.runningShare() == null ? rest(tail) : null);

    private TailSection() {}

    /** A line for the cell's tail, and one for each of several named requests. */
    public static List<String> describe(CellSummary cell) {
        List<String> lines = new ArrayList<>();
        if (cell.tail() != null) {
            lines.add("Tail: " + describe(cell.tail()));
        }
        cell.mix().forEach(request -> lines.add("Tail of " + request.name() + ": " + describe(request.tail())));
        return lines;
    }

    private static String describe(TailSummary tail) {
        List<String> facts = new ArrayList<>(List.of("cause " + tail.cause().word()));
        PARTS.forEach(part -> facts.add(part.name() + " " + percent(part.share().get(tail))));
        facts.add("p99 without the limit " + amount(tail.p99WithoutLimitMs(), "ms"));
        facts.removeIf(fact -> fact.endsWith(MISSING));
        return String.join(", ", facts);
    }

    private static @Nullable Double idleOrWaitingShare(TailSummary tail) {
        return tail.runningShare() != null && tail.idleShare() == null ? rest(tail) : null;
    }

    /** What the measured shares leave of the whole. */
    private static double rest(TailSummary tail) {
        double measured = Stream.of(tail.frozenShare(), tail.cpuWaitShare(), tail.runningShare())
                .mapToDouble(share -> requireNonNullElse(share, 0.0))
                .sum();
        // The shares were rounded to seven digits.
        return Math.round(1e6 * (1 - measured)) / 1e6;
    }

    static void causeColumn(TableBuilder<TailSummary> table) {
        table.text("tail\ncause", tail -> tail.cause().word());
    }

    static void shareColumns(TableBuilder<TailSummary> table) {
        PARTS.forEach(part -> table.share("tail:\n" + part.name(), part.share()));
    }

    static void estimateColumn(TableBuilder<TailSummary> table) {
        table.number("est. p99 ms\nwithout limit", TailSummary::p99WithoutLimitMs);
    }

    static void table(RunView run, Content out) {
        String heading = "Throttling"
                + (run.anyCell(cell -> cell.tail() != null) ? ", and the slowest 1% of requests (the tail)" : "");
        TableBuilder<CellSummary> table =
                run.cellTable(out.section("tail", heading), cell -> cell.cpu() != null && !cell.isStack());
        table.from(CellSummary::cpu)
                .number("throttled\nms", cpu -> cpu.quotaUs() == null ? null : cpu.figure(Counter.THROTTLED))
                .number("frozen\nms", Cpu::frozenMs);
        shareColumns(table.from(CellSummary::tail));
        estimateColumn(table.from(CellSummary::tail));
    }

    /** The episode shown is that of a search's answer, or else of the highest p99, among cells that froze if any did. */
    static void charts(RunView run, Content out) {
        record Candidate(CellSummary cell, WorstEpisode episode) {
            boolean froze() {
                return !episode.freezes().isEmpty();
            }
        }
        Content section = out.section("worst", "Where the time went");
        if (run.anyCell(CellSummary::isStack)) {
            ServicesSection.chart(run, section);
            return;
        }
        bars(run, section);
        run.chosen().map(List::of).orElse(run.cells()).stream()
                .flatMap(cell -> WorstEpisode.of(run.trials(cell)).map(found -> new Candidate(cell, found)).stream())
                .max(Comparator.comparing(Candidate::froze).thenComparing(Candidate::cell, CellMetric.BY_P99))
                .ifPresent(worst -> episode(RunView.markedId(worst.cell()) + ": the ", worst.episode(), section));
    }

    private static void bars(RunView run, Content out) {
        List<CellSummary> cells = new ArrayList<>(run.cells());
        cells.removeIf(cell -> cell.tail() == null
                || (cell.tail().frozenShare() == null && cell.tail().runningShare() == null));
        String caption = "What the target was doing during the slowest 1% of requests";
        if (cells.size() > MAX_BARS) {
            cells.sort(CellMetric.BY_P99.reversed());
            caption += ", in the " + MAX_BARS + " cells with the highest p99";
        }
        List<Part> parts = Stream.concat(PARTS.stream(), Stream.of(NOT_FROZEN)).toList();
        List<Drawing.Bar> bars =
                cells.stream().limit(MAX_BARS).map(cell -> bar(cell, parts)).toList();
        if (!bars.isEmpty()) {
            out.chart(
                    run.caption(caption),
                    new Drawing.Shares(parts.stream().map(Part::name).toList(), bars));
            out.say(Tone.NOTE, KEY);
        }
    }

    private static Drawing.Bar bar(CellSummary cell, List<Part> parts) {
        TailSummary tail = requireNonNull(cell.tail());
        List<Double> shares = parts.stream()
                .map(part -> requireNonNullElse(part.share().get(tail), 0.0))
                .toList();
        String p99 = CellMetric.P99.of(cell).map(value -> value.text("ms")).orElse(MISSING);
        String cause = tail.cause() == TailCause.UNKNOWN
                ? ""
                : ", cause: " + tail.cause().word();
        return new Drawing.Bar(cell.id(), "p99 " + p99 + cause, shares);
    }

    static void episode(String captionStart, WorstEpisode episode, Content out) {
        String length = amount(Math.round(episode.lengthMs() / 100) / 10.0, "s");
        String note = "The chart has " + NumberFormats.count(episode.requests().size(), "request") + " from "
                + amount(episode.startSeconds(), "s") + " into trial " + episode.trial() + ". " + leftOut(episode)
                + " ";
        out.chart(captionStart + length + " around the slowest request", new Drawing.Episode(episode));
        out.say(Tone.NOTE, note + freezes(episode));
    }

    private static String leftOut(WorstEpisode episode) {
        Long count = episode.leftOut();
        if (count == null) {
            return "It may leave out faster ones; this run did not store how many.";
        }
        return count == 0
                ? "It leaves none out."
                : "It draws only the slower ones, and leaves out " + NumberFormats.count(count, "other")
                        + " of that time.";
    }

    private static String freezes(WorstEpisode episode) {
        if (!episode.freezes().isEmpty()) {
            return "In each hatched interval the target had used up its quota, and was frozen until the next period.";
        }
        return episode.requests().stream().anyMatch(request -> request.frozenMs() != null)
                ? "The quota did not freeze the target here."
                : "Frozen time was not measured: there was no quota, or no counters.";
    }
}
