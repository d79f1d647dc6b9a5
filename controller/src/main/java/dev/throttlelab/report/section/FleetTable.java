package dev.throttlelab.report.section;

import dev.throttlelab.analysis.fleet.FleetSummary;
import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.analysis.fleet.Workload;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The ranking of a watch: a row for each workload, with the figures of its most harmed replica. */
public final class FleetTable {
    private FleetTable() {}

    /** What a terminal shows while the watch goes on, with at most this many rows. */
    public static Document live(FleetSummary fleet, List<String> byline, int rows) {
        Content out = new Content().say(Tone.HEADLINE, Diagnostic.messages(fleet.harm()));
        List<Workload> all = fleet.workloads();
        write(all.subList(0, Math.min(rows, all.size())), standing -> null, out);
        if (all.size() > rows) {
            out.say(Tone.PLAIN, "And " + NumberFormats.count(all.size() - rows, "more workload") + ", none worse.");
        }
        return new Document("report", "watching", byline, out.blocks());
    }

    static void write(List<Workload> workloads, TableBuilder.Getter<Standing, String> anchor, Content out) {
        UnaryOperator<String> shorten = withoutCommonFolder(workloads);
        TableBuilder<Workload> table = out.table(workloads)
                .styledText(
                        "workload",
                        each -> new Entry(shorten.apply(each.name()), "name", null, anchor.get(each.worst())))
                .styledText("verdict", FleetTable::verdict);
        TableBuilder<Standing> worst = table.from(Workload::worst)
                .share("throttled\nperiods", Standing::throttledShare)
                .share("time\nfrozen", Standing::frozenShare)
                .number("longest\nms", Standing::longestFreezeMs);
        worst.htmlOnly().share("stalled\nshare", Standing::stalledShare).number("CPU wait\nms", Standing::cpuWaitMs);
        worst.from(Standing::meanCpus).number("CPUs\nused", cpus -> Math.round(1000 * cpus) / 1000.0);
        worst.figure("limit", FleetTable::limit);
        table.figure("limit\nto set", FleetTable::advice);
        table.htmlOnly().number("spare\nCPUs", each -> each.spareCpus() == 0 ? null : each.spareCpus());
    }

    /** The cgroup or the namespace that all are in would take the room that tells them apart. */
    private static UnaryOperator<String> withoutCommonFolder(List<Workload> workloads) {
        String common = StringUtils.getCommonPrefix(
                workloads.stream().map(each -> each.name() + "/").toArray(String[]::new));
        int end = workloads.size() < 2 ? 0 : common.lastIndexOf('/') + 1;
        return name -> name.length() > end ? name.substring(end) : name;
    }

    /** The verdict's word, which says so if the quota is not its own. */
    static Entry verdict(Standing target) {
        WatchVerdict verdict = target.verdict();
        String text = target.cause() == Standing.Cause.PARENT_LIMIT ? "harmful (parent)" : verdict.word();
        String style = switch (verdict) {
            case HARMFUL -> "bad strong";
            case CONTENDED, UNKNOWN -> "doubt";
            case HARMLESS, NOT_THROTTLED -> "good";
        };
        return new Entry(text, style, (double) List.of(WatchVerdict.values()).indexOf(verdict), null);
    }

    private static Entry verdict(Workload workload) {
        Entry worst = verdict(workload.worst());
        long alike = workload.replicas().stream()
                .filter(replica -> replica.verdict() == workload.verdict())
                .count();
        int all = workload.replicas().size();
        // One harmless replica of two would suggest that the other is harmed.
        String count = workload.verdict().compareTo(WatchVerdict.HARMLESS) >= 0 ? " ×" + all : " " + alike + "/" + all;
        return all == 1 ? worst : new Entry(worst.text() + count, worst.style(), worst.order(), null);
    }

    private static @Nullable Entry limit(Standing target) {
        Double cpus = target.cpus();
        if (cpus == null) {
            return target.wasRead() ? Entry.figure("none", Double.MAX_VALUE) : null;
        }
        return Entry.number(cpus);
    }

    private static @Nullable Entry advice(Workload workload) {
        Standing.Advice advice = workload.advice();
        Double cpus = advice.cpus();
        Standing.Withheld withheld = advice.withheld();
        if (cpus != null) {
            return Entry.figure(FigureFormats.atLeast(advice.atLeast(), FigureFormats.number(cpus)), cpus);
        }
        if (withheld == null) {
            return null;
        }
        return Entry.text(
                switch (withheld) {
                    case SATURATED -> "double it";
                    case HELD_BY_PARENT -> "raise parent";
                    case CONTENDED -> "keep";
                    case TOO_LITTLE_WORK -> "too idle";
                    case CHILDREN -> "see beneath";
                    case COARSE -> "watch alone";
                },
                "quiet");
    }
}
