package dev.throttlelab.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.TerminalText;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tables for spreadsheets. A column is named by its path in the JSON form, such as {@code latency_ms.p99}. */
final class CsvFormat {
    private static final CsvMapper CSV = CsvMapper.builder()
            .enable(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
            .build();
    private static final Pattern FORMULA = Pattern.compile("^\\s*[=+\\-@＝＋－＠]");
    private static final List<String> CELL_FIELDS = List.of(
            "params",
            "status",
            "trials",
            "requests",
            "rate",
            "latency_ms",
            "ok_latency_ms",
            "driver",
            "cpu",
            "tail",
            "startup",
            "contention",
            "peak_memory_bytes",
            "lab",
            "prediction",
            "reasons",
            "warnings");

    private CsvFormat() {}

    static String render(Summary summary) {
        List<ObjectNode> rows = new ArrayList<>();
        for (CellSummary cell : summary.cells()) {
            JsonNode all = tree(cell);
            ObjectNode row = row(cell.id());
            CELL_FIELDS.forEach(field -> row.set(field, all.get(field)));
            if (all.get("startup") instanceof ObjectNode startup) {
                startup.remove("probe").forEachEntry((field, value) -> startup.set("probe." + field, value));
            }
            if (all.get("prediction") instanceof ObjectNode prediction) {
                prediction
                        .remove("latency_ms")
                        .forEachEntry((field, value) -> prediction.set("latency_ms." + field, value));
                JsonNode stages = prediction.remove("by_stage");
                for (int i = 0; i < stages.size(); i++) {
                    String prefix = "by_stage." + (i + 1) + ".";
                    stages.get(i).forEachEntry((field, value) -> prediction.set(prefix + field, value));
                }
            }
            ObjectNode goals = row.putObject("goals");
            cell.goals().forEach(goal -> goals.put(goal.goal(), goal.met()));
            if (all.get("watch") instanceof ObjectNode watch) {
                watch.remove(List.of("longest_freezes", "throttled_children"));
                for (String part : List.of("period_cpus", "recommended_for")) {
                    if (watch.remove(part) instanceof ObjectNode fields) {
                        fields.forEachEntry((field, value) -> watch.set(part + "." + field, value));
                    }
                }
                ObjectNode limits = row.<ObjectNode>set("watch", watch).putObject("what_if");
                all.get("what_if")
                        .forEach(limit -> limit.forEachEntry(
                                (field, value) -> limits.set(text(limit.get("cpus")) + "." + field, value)));
            }
            ObjectNode established = row.putObject("established");
            cell.goals().forEach(goal -> established.put(goal.goal(), goal.established()));
            row.put("predicted", summary.predicted());
            row.set("by_request", byKey(cell.mix(), "name", "latency_ms", "tail", "requests"));
            row.set("by_journey", byKey(cell.byJourney(), "name", "latency_ms", "requests"));
            if (all.get("traffic") instanceof ObjectNode traffic) {
                row.set("traffic", traffic);
                traffic.remove("recoveries");
                traffic.remove("onset").forEachEntry((field, value) -> traffic.set("onset." + field, value));
            }
            row.set("by_stage", byKey(cell.byStage(), "stage", "requests", "rate", "latency_ms", "cpu"));
            Stream.ofNullable(summary.comparison())
                    .flatMap(comparison -> comparison.cells().stream())
                    .filter(verdict -> verdict.id().equals(cell.id())
                            || verdict.id().equals(cell.id() + Comparison.AGAINST_EARLIER))
                    .forEach(verdict -> row.set(
                            "comparison" + verdict.id().substring(cell.id().length()),
                            tree(verdict).retain("verdict", "explanation", "p99_ratio", "ratio_low", "ratio_high")));
            rows.add(row);
        }
        return table(rows);
    }

    static String render(Comparison comparison) {
        List<ObjectNode> rows = new ArrayList<>();
        for (Comparison.CellVerdict cell : comparison.cells()) {
            ObjectNode row = tree(cell);
            row.remove(List.of("figures", "extra_cpu", "functions"));
            cell.functions().stream().limit(1).forEach(first -> row.set("first_function", tree(first)));
            for (Comparison.Figure figure : cell.figures()) {
                String prefix = figure.part() == null
                        ? ""
                        : (figure.service() == null ? "by_request." : "by_service.") + figure.part() + ".";
                row.set(prefix + figure.name(), tree(figure).without(List.of("name", "request", "service")));
            }
            rows.add(row);
        }
        comparison.unmeasured().forEach(id -> rows.add(row(id).put("verdict", "unmeasured")));
        return table(rows);
    }

    /** A row for each value and each gap, since not every run has every cell. */
    static String render(History history) {
        List<ObjectNode> rows = new ArrayList<>();
        for (History.Trend trend : history.cells()) {
            for (History.Series series : trend.series()) {
                Map<Integer, String> shifts = new HashMap<>();
                series.shifts().forEach(shift -> shifts.putIfAbsent(shift.run(), shift.drift() ? "drift" : "step"));
                for (History.Point point : series.points()) {
                    ObjectNode row = row(trend.id()).put("plan", trend.plan()).put("figure", series.figure());
                    row.put("value", point.value()).put("shift", shifts.getOrDefault(point.run(), ""));
                    row.setAll(tree(history.runs().get(point.run())).<ObjectNode>without("gaps"));
                    rows.add(row.put("request", series.request()).put("doubt", point.doubt()));
                }
            }
        }
        for (History.Run run : history.runs()) {
            run.gaps()
                    .forEach(gap -> rows.add(row(gap.id())
                            .put("gap", gap.reason())
                            .setAll(tree(run).<ObjectNode>without("gaps"))));
        }
        return table(rows);
    }

    /** The fields of these parts of each item, named {@code KEY.part.field} after the item's value of {@code key}. */
    private static ObjectNode byKey(List<?> items, String key, String... parts) {
        ObjectNode flat = Json.MAPPER.createObjectNode();
        for (Object each : items) {
            JsonNode item = tree(each);
            for (String part : parts) {
                String prefix = item.get(key).asText() + "." + part + ".";
                item.get(part).forEachEntry((field, value) -> flat.set(prefix + field, value));
            }
        }
        return flat;
    }

    private static ObjectNode row(String id) {
        return Json.MAPPER.createObjectNode().put("id", id);
    }

    private static ObjectNode tree(Object value) {
        return Json.MAPPER.valueToTree(value);
    }

    private static String table(List<ObjectNode> trees) {
        Map<String, Set<String>> columnsByField = new LinkedHashMap<>(Map.of("id", new LinkedHashSet<>(Set.of("id"))));
        List<Map<String, String>> rows = new ArrayList<>();
        for (ObjectNode tree : trees) {
            Map<String, String> row = new HashMap<>();
            for (Map.Entry<String, JsonNode> field : tree.properties()) {
                Map<String, String> flat = flatten(field.getKey(), field.getValue());
                columnsByField
                        .computeIfAbsent(field.getKey(), key -> new LinkedHashSet<>())
                        .addAll(flat.keySet());
                row.putAll(flat);
            }
            rows.add(row);
        }
        List<String> columns =
                columnsByField.values().stream().flatMap(Set::stream).toList();
        StringWriter text = new StringWriter();
        try (SequenceWriter lines = CSV.writer().writeValues(text)) {
            lines.write(columns.stream().map(CsvFormat::escapeFormula).toList());
            for (Map<String, String> row : rows) {
                lines.write(columns.stream()
                        .map(column -> row.getOrDefault(column, ""))
                        .toList());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** A part that is null gives no columns; a null inside a part gives an empty value. */
    private static Map<String, String> flatten(String name, JsonNode value) {
        Map<String, String> flat = new LinkedHashMap<>();
        if (value.isObject()) {
            value.properties().forEach(field -> flat.put(name + "." + field.getKey(), text(field.getValue())));
        } else if (!value.isNull()) {
            flat.put(name, text(value));
        }
        return flat;
    }

    private static String text(JsonNode value) {
        if (value.isFloatingPointNumber()) {
            return NumberFormats.plain(value.doubleValue());
        }
        if (value.isArray()) {
            return escapeFormula(value.valueStream().map(JsonNode::asText).collect(Collectors.joining("; ")));
        }
        return value.isTextual() ? escapeFormula(value.asText()) : value.asText("");
    }

    /** A leading apostrophe makes a spreadsheet show text that it would otherwise run. */
    private static String escapeFormula(String text) {
        String line = TerminalText.line(text);
        return FORMULA.matcher(line).find() ? "'" + line : line;
    }
}
