package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and checks a plan's {@code search}. */
final class SearchSection {
    private static final String PROVISIONAL_RATE = "10";

    private final Settings plan;
    private final Search.Dimension dimension;
    private final Key<?> searched;
    private final @Nullable ParsedValue<?> from;
    private final @Nullable ParsedValue<?> to;

    private SearchSection(Settings plan, Search.Dimension dimension, ParseContext context) {
        this.plan = plan;
        this.dimension = dimension;
        this.searched = Objects.requireNonNull(Keys.PLAN.key(dimension.key()));
        ValueType<?> type = dimension == Search.Dimension.RATE ? ValueTypes.RATE : ValueTypes.CPUS;
        this.from = end(plan, Keys.SEARCH_FROM, type, context);
        this.to = end(plan, Keys.SEARCH_TO, type, context);
    }

    /** Null when the plan has no search, or does not say what for. */
    static @Nullable SearchSection read(Settings plan, ParseContext context) {
        Key<?>[] others = {Keys.SEARCH_FROM, Keys.SEARCH_TO, Keys.SEARCH_PRECISION, Keys.SEARCH_BUDGET};
        if (plan.isWritten(Keys.SEARCH_SERVICES)) {
            if (Objects.requireNonNullElse(plan.find(Keys.SEARCH_FOR), Search.Dimension.CPUS)
                    != Search.Dimension.CPUS) {
                context.report(plan.origin(Keys.SEARCH_FOR), "search.services finds CPU limits; remove search.for");
            }
            return new SearchSection(plan, Search.Dimension.CPUS, context);
        }
        if (!plan.isWritten(Keys.SEARCH_FOR) && Stream.of(others).anyMatch(plan::isWritten)) {
            context.report(
                    plan.origin(others), "search does not say what to find; add for: cpus, for: rate or for: request");
        }
        Search.Dimension dimension = plan.find(Keys.SEARCH_FOR);
        return dimension == null ? null : new SearchSection(plan, dimension, context);
    }

    void check(TargetKind kind, Map<String, SourceLocation> axes, ProblemList problems) {
        SourceLocation origin = plan.origin(Keys.SEARCH_FOR, Keys.SEARCH_SERVICES);
        if (plan.list(Keys.GOALS).isEmpty() && !plan.isInvalid(Keys.GOALS)) {
            problems.add(origin, "a search needs goals to meet; add one, such as goals: [p99 < 100ms]");
        }
        SourceLocation axis = axes.get(searched.name());
        if (axis != null && !plan.isWritten(Keys.SEARCH_SERVICES)) {
            problems.add(
                    axis,
                    searched.name()
                            + " is what the search varies, so it cannot be an axis; remove it, and bound the search with from and to");
        }
        if (kind == TargetKind.URL && dimension != Search.Dimension.RATE) {
            problems.add(origin, "the run cannot set the limit of a url target; search for rate, or give target.image");
        }
        if (!plan.namesUnder("baseline").isEmpty()) {
            problems.add(
                    origin,
                    "a search measures other cells for each value of an axis, so it has no baseline; keep one of them");
        }
        Double low = number(from);
        Double high = number(to);
        if (low != null && high != null && low >= high) {
            problems.add(
                    plan.origin(Keys.SEARCH_FROM, Keys.SEARCH_TO),
                    "search.from is not below search.to; write the lower end as from");
        }
    }

    /** A request has no effect while nothing else wants the CPUs. */
    void checkCell(Settings cell, ProblemList problems) {
        if (dimension == Search.Dimension.REQUEST
                && !cell.isOn(ResourceKeys.CONTENTION)
                && !cell.isInvalid(ResourceKeys.CONTENTION)) {
            problems.add(
                    plan.origin(Keys.SEARCH_FOR),
                    "a request matters only on a busy node; give every cell contention, such as {threads: 2, request: 1}");
        }
    }

    /** Every cell needs a rate, so one whose rate is searched for gets a provisional one until the search sets it. */
    void complete(Settings cell) {
        if (dimension == Search.Dimension.RATE && !LoadShapes.hasOwnRate(cell)) {
            cell.putIfAbsent(searched.name(), from != null ? from : ValueTypes.RATE.parse(PROVISIONAL_RATE));
        }
    }

    /** The cell at the lowest end that the plan gives, where the rules for limits and load are hardest to meet. */
    Settings atLowestEnd(Settings cell) {
        if (plan.isWritten(Keys.SEARCH_SERVICES)) {
            return cell;
        }
        Settings lowest = cell.copy();
        lowest.put(
                searched.name(), from != null ? from : to != null ? to : ParsedValue.invalid(SourceLocation.DEFAULT));
        return lowest;
    }

    /** The searched services, in the cells' order. Every cell must have them, and none may have an axis for its limit. */
    private List<String> services(List<Cell> cells, ProblemList problems) {
        if (!plan.isWritten(Keys.SEARCH_SERVICES)) {
            return List.of();
        }
        SourceLocation origin = plan.origin(Keys.SEARCH_SERVICES);
        List<String> written = plan.list(Keys.SEARCH_SERVICES);
        List<String> known = names(cells.get(0));
        List<String> wanted = written.equals(List.of("all")) ? known : written;
        if (wanted.isEmpty()) {
            problems.add(origin, "search.services names no service; write all, or a list of names");
        }
        if (cells.stream().anyMatch(cell -> !names(cell).equals(known))) {
            problems.add(
                    origin, "search.services needs the same services in every cell; give each stack a plan of its own");
        }
        Map<String, Object> axes = cells.get(0).params();
        for (String name : wanted) {
            if (!known.contains(name)) {
                problems.add(
                        origin,
                        "search.services: no service is named " + Spelling.quote(name) + "; "
                                + Spelling.suggest(name, known));
            } else if (axes.containsKey(Search.keyOf(name))
                    || (name.equals(known.get(0)) && axes.containsKey(searched.name()))) {
                problems.add(
                        origin,
                        "the search varies the limit of " + name + ", so that cannot be an axis; remove one of them");
            }
        }
        return known.stream().filter(wanted::contains).toList();
    }

    private static List<String> names(Cell cell) {
        return cell.services().stream().map(Service::name).toList();
    }

    Search search(List<Cell> cells, ProblemList problems) {
        return new Search(
                dimension,
                number(from),
                number(to),
                plan.get(Keys.SEARCH_PRECISION),
                plan.get(Keys.SEARCH_BUDGET).toMillis(),
                services(cells, problems));
    }

    private static @Nullable ParsedValue<?> end(
            Settings plan, Key<YamlNode> key, ValueType<?> type, ParseContext context) {
        YamlNode node = plan.find(key);
        return node == null ? null : context.read(key.name(), type, node);
    }

    private static @Nullable Double number(@Nullable ParsedValue<?> end) {
        return end == null || end.isInvalid() ? null : Double.valueOf(end.text());
    }
}
