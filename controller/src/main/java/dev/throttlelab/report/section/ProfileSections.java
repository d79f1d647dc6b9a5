package dev.throttlelab.report.section;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.profile.CountedStack;
import dev.throttlelab.analysis.profile.FunctionChange;
import dev.throttlelab.analysis.profile.ProfileComparison;
import dev.throttlelab.analysis.profile.ProfileSummarizer;
import dev.throttlelab.analysis.profile.ProfileSummary;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions of a run or a comparison with profiles: a table, and on the page flame graphs. */
final class ProfileSections {
    /** So many services of cells have rows and flame graphs, which bounds the page's size. */
    private static final int MAX_DRAWN = 12;

    /** The table's rows are shared among those, but each gets at least so many. */
    private static final int MAX_ROWS = 18;

    private static final int MIN_ROWS = 2;

    private static final String HOW_TO_READ =
            "A frame's width is its CPU time, and what it calls is below it. Click one to zoom.";

    private static final String COLOURS =
            "Red frames took more time per request in themselves, blue ones less, and yellow ones are new.";

    private record Profiled(CellSummary cell, ServiceSummary service, ProfileSummary profile) {
        @Nullable
        String serviceAmongSeveral() {
            return cell.services().size() > 1 ? service.name() : null;
        }
    }

    private record Row<T>(String cell, @Nullable String service, T value) {}

    private ProfileSections() {}

    static void write(RunView run, Content out) {
        List<Profiled> all = run.cells().stream()
                .flatMap(cell -> cell.services().stream()
                        .flatMap(service -> Stream.ofNullable(service.profile())
                                .map(profile -> new Profiled(cell, service, profile))))
                .filter(each -> each.profile.samples() > 0)
                .toList();
        List<Profiled> drawn = all.stream()
                .sorted(Comparator.comparing((Profiled each) -> each.profile.spentQuota() == null)
                        .thenComparingLong(each -> -each.profile.samplesBeforeFreezes()))
                .limit(MAX_DRAWN)
                .toList();
        int rows = Math.max(MIN_ROWS, MAX_ROWS / Math.max(1, drawn.size()));
        Content section = out.section("profiles", "Share of CPU time by function, with what it calls");
        section.table(all.stream()
                        .filter(drawn::contains)
                        .flatMap(each -> each.profile.leading().stream()
                                .limit(rows)
                                .map(leading -> new Row<>(each.cell.id(), each.serviceAmongSeveral(), leading)))
                        .toList())
                .styledText("cell", row -> run.cells().size() > 1 ? Entry.text(row.cell(), "name") : null)
                .text("service", Row::service)
                .from(Row::value)
                .styledText("function", leading -> Entry.text(leading.function(), "function"))
                .share("all", ProfileSummary.Leading::all)
                .share("before\nfreezes", ProfileSummary.Leading::beforeFreezes)
                .share("in the\nslowest 1%", ProfileSummary.Leading::slowest);
        noteOmitted(all.size(), Tone.PLAIN, section);
        section.htmlOnly(html -> {
            html.say(Tone.NOTE, drawn.isEmpty() ? List.of() : List.of(HOW_TO_READ));
            for (int i = 0; i < drawn.size(); i++) {
                Profiled each = drawn.get(i);
                String title = title(each.cell.id(), each.serviceAmongSeveral());
                List<Entry> badges =
                        List.of(Entry.text(NumberFormats.count(each.profile.samples(), "sample"), "quiet"));
                flames(run, each, html.fold("flames-" + (i + 1), title, badges, i == 0));
            }
        });
    }

    static void changes(Comparison comparison, Content out) {
        Content section = out.section("functions", "CPU per request by function, the likeliest cause first");
        section.table(comparison.cells().stream()
                        .flatMap(cell ->
                                cell.functions().stream().map(change -> new Row<>(cell.id(), change.service(), change)))
                        .toList())
                .styledText("cell", row -> comparison.cells().size() > 1 ? Entry.text(row.cell(), "name") : null)
                .text("service", Row::service)
                .from(Row::value)
                .styledText("function", change -> Entry.text(change.function(), "function"))
                .text("called by", FunctionChange::caller)
                .figure("base\nms", change -> millis(change.baseMs()))
                .figure("new\nms", change -> millis(change.newMs()))
                .figure("change\nms", change -> Entry.figure(signed(change.changeMs()), change.changeMs()))
                .figure(
                        "interval\nms",
                        change -> Entry.figure(
                                signed(change.lowMs()) + " to " + signed(change.highMs()), change.lowMs()));
        section.say(
                Tone.PLAIN,
                comparison.cells().stream()
                        .filter(cell -> cell.functions().isEmpty()
                                && cell.profiles() != null
                                && !cell.profiles().isEmpty())
                        .map(cell -> cell.id() + ": " + whyNone(requireNonNull(cell.profiles())))
                        .toList());
        section.htmlOnly(html -> differences(comparison, html));
    }

    private static String whyNone(List<ProfileComparison> services) {
        List<ProfileComparison> tested =
                services.stream().filter(ProfileComparison::canTell).toList();
        if (tested.isEmpty()) {
            return "functions were not compared. Each side needs samples, and at least two valid trials or pairs.";
        }
        return "no function changed by more than the noise, in "
                + NumberFormats.count(Aggregates.sumOf(tested, ProfileComparison::samples), "sample")
                + " of the new version.";
    }

    private static void differences(Comparison comparison, Content out) {
        List<Row<ProfileComparison>> all = comparison.cells().stream()
                .sorted(Comparator.comparing(cell -> cell.functions().isEmpty()))
                .flatMap(cell -> Stream.ofNullable(cell.profiles())
                        .flatMap(List::stream)
                        .sorted(Comparator.comparing(each -> cell.functions().stream()
                                .noneMatch(change -> Objects.equals(change.service(), each.service()))))
                        .map(each -> new Row<>(cell.id(), each.service(), each)))
                .toList();
        out.say(Tone.NOTE, all.isEmpty() ? List.of() : List.of(HOW_TO_READ + " " + COLOURS));
        noteOmitted(all.size(), Tone.NOTE, out);
        for (int i = 0; i < Math.min(MAX_DRAWN, all.size()); i++) {
            Row<ProfileComparison> each = all.get(i);
            ProfileComparison.Difference sides = each.value.difference();
            out.fold("difference-" + (i + 1), title(each.cell, each.service), List.of(), i == 0)
                    .flame(new Block.Flame("The new version against the base", sides.candidate(), sides.base(), null));
        }
    }

    private static void noteOmitted(int profiles, Tone tone, Content out) {
        if (profiles > MAX_DRAWN) {
            out.say(
                    tone,
                    MAX_DRAWN + " of " + profiles
                            + " profiles are shown. The run's folder has the folded stacks of all.");
        }
    }

    private static void flames(RunView run, Profiled each, Content out) {
        List<Measurement> own = Measurements.valid(run.trials(each.cell)).stream()
                .flatMap(measured -> measured.byService().stream())
                .filter(measured -> measured.service().name().equals(each.service.name()))
                .toList();
        ProfileSummarizer pooled = ProfileSummarizer.pool(own);
        ProfileSummary.Named spent = each.profile.spentQuota();
        String marked = spent == null ? null : spent.function();
        String mark = marked == null ? "" : ", with " + marked + " marked";
        List<CountedStack> beforeFreezes = pooled.stacksBeforeFreezes();
        out.flame(new Block.Flame("All samples" + mark, pooled.allStacks(), null, marked));
        if (!beforeFreezes.isEmpty()) {
            out.flame(new Block.Flame("In the periods that froze, until they did", beforeFreezes, null, marked));
        }
    }

    private static String title(String cell, @Nullable String service) {
        return "Flame graph: " + cell + (service == null ? "" : ", " + service);
    }

    private static Entry millis(double ms) {
        return Entry.figure(NumberFormats.brief(ms), ms);
    }

    private static String signed(double ms) {
        return (ms > 0 ? "+" : "") + NumberFormats.plain(NumberFormats.round(ms, 2));
    }
}
