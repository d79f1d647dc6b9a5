package dev.throttlelab.report.section;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Sizing;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.text.NumberFormats;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A search's answer beside today: each service's limit, and p99. */
final class SizingTables {
    private SizingTables() {}

    static Optional<String> saving(Answer answer) {
        Double saved = answer.savedCpus();
        Double total = answer.value();
        if (saved == null || total == null) {
            return Optional.empty();
        }
        String today = cpus(total + saved);
        return Optional.of(
                saved > 0
                        ? "That saves " + cpus(saved) + " of today's " + today + ", over all replicas."
                        : saved < 0
                                ? "That is " + cpus(-saved) + " more than today's " + today + ", over all replicas."
                                : "That is today's total.");
    }

    static void write(Answer answer, Content out) {
        if (!answer.services().isEmpty()) {
            out.table(answer.services())
                    .text("service", Sizing.Limit::name)
                    .number("replicas", Sizing.Limit::replicas)
                    .figure("CPUs today", service -> limit(service.today()))
                    .figure("CPUs proposed", service -> limit(service.cpus()))
                    .number("mean use", Sizing.Limit::used);
        }
        if (!answer.p99Ms().isEmpty()) {
            out.table(answer.p99Ms())
                    .text("request", change -> Objects.requireNonNullElse(change.request(), "all requests"))
                    .figure("p99 today (ms)", change -> p99(change, change.before(), "before"))
                    .figure("p99 proposed (ms)", change -> p99(change, change.after(), "after"));
        }
    }

    private static String cpus(double cpus) {
        return NumberFormats.cpus(NumberFormats.plain(Math.round(cpus * 1000) / 1000.0));
    }

    private static Entry limit(@Nullable Double cpus) {
        return cpus == null ? Entry.figure("none", Double.MAX_VALUE) : Entry.figure(NumberFormats.plain(cpus), cpus);
    }

    private static @Nullable Entry p99(Sizing.Change change, @Nullable Double millis, String side) {
        return millis == null
                ? null
                : Entry.figure((change.lowerBounds().contains(side) ? "≥ " : "") + NumberFormats.brief(millis), millis);
    }
}
