package dev.throttlelab.report.section;

import static dev.throttlelab.text.NumberFormats.count;

import dev.throttlelab.analysis.Suspects;
import dev.throttlelab.analysis.Suspects.Suspect;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.text.NumberFormats;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The report of what Prometheus knows about throttling. */
public final class SuspectsDocument {
    private static final int MAX_ROWS = 50;
    private static final DateTimeFormatter DAY_AND_HOUR =
            DateTimeFormatter.ofPattern("EEE d HH:mm", Locale.US).withZone(ZoneOffset.UTC);

    private SuspectsDocument() {}

    public static Document of(Suspects found) {
        Content out = new Content();
        List<Suspect> suspects = found.suspects();
        String all = count(found.containers(), "container") + " with a CPU limit";
        if (suspects.isEmpty()) {
            out.say(Tone.HEADLINE, "Prometheus has no throttled period for " + all + ".");
        } else {
            out.say(Tone.HEADLINE, "Throttled: " + count(suspects.size()) + " of " + all + ".");
            out.say(
                    Tone.PLAIN,
                    "These counters cannot show how long anything waited, or what limit is needed. A watch can.");
        }
        if (found.hoursWithoutData() > 0) {
            out.say(
                    Tone.WARNING,
                    "There are no counters for " + count(found.hoursWithoutData()) + " of "
                            + count(found.hours(), "hour") + ".");
        }
        out.say(
                Tone.WARNING,
                found.warnings().stream()
                        .map(warning -> "Prometheus warns: " + warning)
                        .toList());
        if (!suspects.isEmpty()) {
            table(suspects, out.section("suspects", "Suspects"));
            out.section("next", "Next").code("In their busiest hours, run", String.join("\n", found.commands()));
        }
        return new Document(
                "suspects", "Throttling in Prometheus", List.of(found.from() + " to " + found.to()), out.blocks());
    }

    private static void table(List<Suspect> suspects, Content out) {
        out.table(suspects.stream().limit(MAX_ROWS).toList())
                .text("Container", suspect -> suspect.name() + (suspect.running() ? "" : " (gone)"))
                .text("In", Suspect::place)
                .share("Periods throttled", Suspect::throttledShare)
                .number("Hours seen", Suspect::hours)
                .text(
                        "Busiest hours, UTC",
                        suspect -> suspect.busiestHours().stream()
                                .map(SuspectsDocument::hour)
                                .collect(Collectors.joining(", ")));
        if (suspects.size() > MAX_ROWS) {
            out.say(Tone.NOTE, "These are the first " + MAX_ROWS + ". --format json lists all.");
        }
    }

    private static String hour(Suspects.Hour hour) {
        return DAY_AND_HOUR.format(Instant.parse(hour.start())) + " (" + NumberFormats.percent(hour.throttledShare())
                + ")";
    }
}
