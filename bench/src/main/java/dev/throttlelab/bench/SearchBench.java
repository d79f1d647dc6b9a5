package dev.throttlelab.bench;

import static dev.throttlelab.search.SearchEvaluation.median;

import dev.throttlelab.search.SearchEvaluation;
import dev.throttlelab.search.SearchEvaluation.Case;
import dev.throttlelab.search.SearchEvaluation.Result;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The search beside plain bisection on synthetic services, for {@code bench/capacity search}. */
final class SearchBench {
    private SearchBench() {}

    /** Takes a seed and a number of services, and prints a Markdown table. Exits 1 if the search misses a target. */
    public static void main(String[] args) {
        List<Case> cases = IntStream.range(0, Integer.parseInt(args[1]))
                .parallel()
                .mapToObj(index -> SearchEvaluation.make(Long.parseLong(args[0]), index, 200_000))
                .toList();
        List<Result> guided =
                cases.parallelStream().map(SearchEvaluation::search).toList();
        List<Result> bisected =
                cases.parallelStream().map(SearchEvaluation::bisect).toList();
        MarkdownTable table = new MarkdownTable(
                "",
                "Services",
                "Confirmed",
                "Truly meet the goal",
                "At most a quarter above",
                "Above the true limit",
                "Trials",
                "Of them confirmations",
                "Minutes",
                "Over 30 minutes");
        addRow(table, "**The search**", guided);
        addRow(table, "**Plain bisection**", bisected);
        guided.stream()
                .collect(Collectors.groupingBy(Result::kind, LinkedHashMap::new, Collectors.toList()))
                .forEach((kind, results) -> addRow(table, "The search: " + kind, results));
        double trials = median(guided, Result::trials);
        boolean reached = guided.stream().filter(Result::meets).count() >= 0.95 * guided.size()
                && guided.stream().filter(Result::close).count() >= 0.9 * guided.size()
                && trials <= 8
                && trials < median(bisected, Result::trials);
        System.exit(reached ? 0 : 1);
    }

    private static void addRow(MarkdownTable table, String name, List<Result> results) {
        table.row(
                name,
                results.size(),
                results.stream()
                        .filter(result -> Double.isFinite(result.ratio()))
                        .count(),
                results.stream().filter(Result::meets).count(),
                results.stream().filter(Result::close).count(),
                String.format(Locale.ROOT, "%+.0f%%", 100 * (median(results, Result::ratio) - 1)),
                NumberFormats.plain(median(results, Result::trials)),
                NumberFormats.plain(median(results, Result::confirmations)),
                MarkdownTable.number(median(results, Result::millis) / 60_000, 1),
                results.stream().filter(result -> result.millis() > 30 * 60_000).count());
    }
}
