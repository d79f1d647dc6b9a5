package dev.throttlelab.bench;

import static dev.throttlelab.search.SearchEvaluation.median;

import dev.throttlelab.search.SearchEvaluation;
import dev.throttlelab.search.SearchEvaluation.Result;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The search on synthetic services, for {@code bench/capacity search}. */
final class SearchBench {
    private SearchBench() {}

    /** Takes a seed and a number of services, and prints a Markdown table. Exits 1 if the search misses a target. */
    public static void main(String[] args) {
        List<Result> results = IntStream.range(0, Integer.parseInt(args[1]))
                .parallel()
                .mapToObj(
                        index -> SearchEvaluation.search(SearchEvaluation.make(Long.parseLong(args[0]), index, 60_000)))
                .toList();
        MarkdownTable table = new MarkdownTable(
                "",
                "Services",
                "Confirmed",
                "Meet the goal",
                "Miss it at 20% less",
                "Above the true limit",
                "Windows",
                "Fresh starts",
                "Minutes");
        addRow(table, "**All**", results);
        results.stream()
                .collect(Collectors.groupingBy(Result::kind, LinkedHashMap::new, Collectors.toList()))
                .forEach((kind, each) -> addRow(table, kind, each));
        boolean reached = results.stream().filter(Result::holds).count() >= 0.95 * results.size()
                && results.stream().filter(Result::tight).count() >= 0.8 * results.size()
                && median(results, Result::minutes) <= 6;
        System.exit(reached ? 0 : 1);
    }

    private static void addRow(MarkdownTable table, String name, List<Result> results) {
        table.row(
                name,
                results.size(),
                results.stream()
                        .filter(result -> Double.isFinite(result.ratio()))
                        .count(),
                results.stream().filter(Result::holds).count(),
                results.stream().filter(Result::tight).count(),
                String.format(Locale.ROOT, "%+.0f%%", 100 * (median(results, Result::ratio) - 1)),
                NumberFormats.plain(median(results, Result::windows)),
                NumberFormats.plain(median(results, Result::starts)),
                MarkdownTable.number(median(results, Result::minutes), 1));
    }
}
