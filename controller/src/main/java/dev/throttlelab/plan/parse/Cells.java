package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.keys.LimitKeys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.units.Units;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/** Names cells, and makes one from another. A change goes into the records, and into the settings that show them. */
public final class Cells {
    private static final Pattern PLAIN_NUMBER =
            Pattern.compile("0|-?[1-9][0-9]{0,17}|-?(0|[1-9][0-9]{0,8})\\.[0-9]{0,16}[1-9]");

    private Cells() {}

    /** The cell at one value of a search, which also becomes one of its params. */
    public static Cell at(Cell cell, Search.Dimension dimension, double value) {
        String key = dimension.key();
        if (dimension == Search.Dimension.RATE) {
            // A faster replay ends sooner, so it is repeated if the plan gave the window's length.
            Duration window = cell.settings().containsKey(LoadKeys.DURATION.name())
                    ? cell.load().duration()
                    : null;
            Load load = cell.load().with(Load.adjusted(cell.load().profile(), value, window));
            return namedBy(key, shown(cell, load, key, Units.rate(value)));
        }
        CpuLimit cpus = CpuLimit.of(value);
        Limits limits = dimension == Search.Dimension.CPUS
                ? cell.limits().withCpus(cpus)
                : cell.limits().withRequest(cpus);
        return namedBy(
                key, shown(cell.withLimits(cell.services().get(0).name(), limits), cell.load(), key, cpus.toString()));
    }

    /**
     * The cell at these limits of a search's services, which all become its params. One that is left out keeps its own. A
     * pod's request cannot exceed its limit, so it falls with it; in manifests {@link dev.throttlelab.plan.Service#request} sees to that.
     */
    public static Cell at(Cell origin, Search search, Map<String, CpuLimit> limits) {
        Cell cell = origin;
        for (String name : search.services()) {
            Limits own = cell.service(name).limits();
            CpuLimit cpus = limits.get(name);
            if (cpus != null) {
                CpuLimit request = own.request();
                boolean above =
                        request != null && request.cpus() > cpus.cpus() && !(cell.target() instanceof Target.Stack);
                own = above ? own.withCpus(cpus).withRequest(cpus) : own.withCpus(cpus);
            }
            String key = Search.keyOf(name);
            String text = Objects.toString(own.cpus(), "none");
            cell = shown(cell.withLimits(name, own), cell.load(), key, text);
            if (name.equals(cell.services().get(0).name()) && cell.settings().containsKey(ResourceKeys.CPUS.name())) {
                cell = shown(cell, cell.load(), ResourceKeys.CPUS.name(), text);
            }
            cell = namedBy(key, cell);
        }
        return cell;
    }

    /** The cell under the limits that its services have today. Its settings name no limits. */
    public static Cell today(Cell cell) {
        Map<String, Object> params = withoutLimits(cell.params());
        String others = id(
                shortNames(List.copyOf(params.keySet())),
                name -> cell.settings().getOrDefault(name, ""));
        return new Cell(
                params.isEmpty() ? "today" : "today," + others,
                params,
                withoutLimits(cell.settings()),
                cell.services().stream()
                        .map(service -> service.withLimits(service.today()))
                        .toList(),
                cell.contention(),
                cell.load());
    }

    /** Those that each round of a sweep measures: the plan's, after the todays that its goals need. */
    public static List<Cell> ofRound(Plan plan) {
        Map<String, Cell> cells = new LinkedHashMap<>();
        if (plan.goals().stream().anyMatch(Goal::awaitsToday)) {
            plan.cells().stream().map(Cells::today).forEach(today -> cells.putIfAbsent(today.id(), today));
        }
        return Stream.concat(cells.values().stream(), plan.cells().stream()).toList();
    }

    public static <T> Map<String, T> withoutLimits(Map<String, T> byKey) {
        Map<String, T> others = new LinkedHashMap<>(byKey);
        others.keySet().removeIf(key -> key.startsWith("limits."));
        return Collections.unmodifiableMap(others);
    }

    /** The cell with a window of this length, or as near to it as its shape allows, under the same id and params. */
    public static Cell withDuration(Cell cell, Duration duration) {
        Load load = cell.load().with(cell.load().profile().withDuration(duration.toNanos()));
        return shown(cell, load, LoadKeys.DURATION.name(), Units.duration(duration));
    }

    /** The cell with a warm-up of this fixed length, or what its journeys need if that is more. It keeps its id and params. */
    public static Cell withWarmup(Cell cell, Duration wanted) {
        Duration warmup = ObjectUtils.max(wanted, Journey.warmupFor(cell.load().journeys()));
        return shown(cell, cell.load().withWarmup(warmup), LoadKeys.WARMUP.name(), Units.duration(warmup));
    }

    /** The cell with a warm-up of its own kind that lasts at least this long. It keeps its id and params. */
    public static Cell withWarmupOfAtLeast(Cell cell, Duration least) {
        return cell.load().maxWarmup() == null
                ? withWarmup(cell, least)
                : shown(cell, cell.load().withWarmupOfAtLeast(least), LoadKeys.WARMUP.name(), "auto");
    }

    /** The cell with one of its settings added to its params and its id. */
    public static Cell namedBy(String key, Cell cell) {
        Map<String, Object> params = new LinkedHashMap<>(cell.params());
        params.put(key, param(key, requireNonNull(cell.settings().get(key))));
        String id = id(
                shortNames(List.copyOf(params.keySet())),
                name -> cell.settings().getOrDefault(name, String.valueOf(params.get(name))));
        return new Cell(
                id,
                Collections.unmodifiableMap(params),
                cell.settings(),
                cell.services(),
                cell.contention(),
                cell.load());
    }

    private static Cell shown(Cell cell, Load load, String key, String text) {
        Map<String, String> settings = new LinkedHashMap<>(cell.settings());
        settings.put(key, text);
        return new Cell(
                cell.id(),
                cell.params(),
                Collections.unmodifiableMap(settings),
                cell.services(),
                cell.contention(),
                load);
    }

    /** Each axis with the shortest ending of its key that no other axis shares. */
    static Map<String, String> shortNames(List<String> axes) {
        Map<String, String> names = new LinkedHashMap<>();
        for (String axis : axes) {
            // A variable's name may hold dots, and is kept whole.
            int env = axis.indexOf(".env.");
            int cut = env < 0 ? axis.lastIndexOf('.') : env + ".env".length();
            if (axis.startsWith(LimitKeys.SERVICES + ".")) {
                cut = LimitKeys.SERVICES.length();
            }
            while (cut > 0 && isShared(axis.substring(cut), axes)) {
                cut = axis.lastIndexOf('.', cut - 1);
            }
            names.put(axis, axis.substring(cut + 1));
        }
        return names;
    }

    static String id(Map<String, String> shortNames, UnaryOperator<String> textOf) {
        StringJoiner id = new StringJoiner(",").setEmptyValue("all");
        shortNames.forEach((axis, name) -> id.add(name + "=" + textOf.apply(axis)));
        return id.toString();
    }

    /** A number gets the type that it has when read back from JSON. A cpuset stays text even if it is one digit. */
    static Object param(String key, String text) {
        if (key.matches("limits\\.(.*\\.)?cpuset")
                || !PLAIN_NUMBER.matcher(text).matches()) {
            return text;
        }
        if (text.contains(".")) {
            return Double.valueOf(text);
        }
        long number = Long.parseLong(text);
        return number == (int) number ? (Object) (int) number : number;
    }

    private static boolean isShared(String ending, List<String> axes) {
        return axes.stream().filter(axis -> axis.endsWith(ending)).count() > 1;
    }
}
