package dev.throttlelab.store.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.load.StagedLoad;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredLoad;
import dev.throttlelab.store.result.StoredService;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A cell of format 1 had only the text of its settings. This reads that text, with the defaults of its day, into records. */
public final class TypedCells {
    private static final Pattern SERVICE = Pattern.compile("target\\.services\\.([^.]+)\\.image");
    private static final Pattern STAGE = Pattern.compile("\\{(?:rate: ([^,]+), )?(?:to: ([^,]+), )?for: ([^}]+)}");
    private static final Pattern REPLAY = Pattern.compile("(?s).* crc:([0-9a-f]{16})(?: first ([0-9.]+)s)?");

    /** The end of one entry of {@code load.requests}, whose keys are in alphabetical order. */
    private static final Pattern REQUEST =
            Pattern.compile("(?s)method=(\\S+), (?:name=(.*?), )?path=(.+?), weight=([^}]+)}");

    private final Map<String, String> settings;

    private TypedCells(Map<String, String> settings) {
        this.settings = settings;
    }

    static void inManifest(ObjectNode manifest) {
        manifest.path("cells").forEach(TypedCells::addRecords);
    }

    static void inTrial(ObjectNode trial) {
        addRecords(trial.path("cell"));
    }

    private static void addRecords(JsonNode cell) {
        Map<String, String> settings = new LinkedHashMap<>();
        cell.path("settings")
                .properties()
                .forEach(each -> settings.put(each.getKey(), each.getValue().asText()));
        TypedCells read = new TypedCells(settings);
        ObjectNode tree = (ObjectNode) cell;
        tree.set("services", Json.MAPPER.valueToTree(read.services()));
        tree.set("contention", Json.MAPPER.valueToTree(read.contention()));
        tree.set("load", Json.MAPPER.valueToTree(read.load()));
    }

    public static StoredCell of(String id, Map<String, Object> params, Map<String, String> settings) {
        TypedCells read = new TypedCells(settings);
        return new StoredCell(id, params, settings, read.services(), read.contention(), read.load());
    }

    private List<StoredService> services() {
        // A watch names no target.
        TargetKind kind = TargetKind.of(settings.keySet()).orElse(TargetKind.URL);
        List<StoredService> services = new ArrayList<>();
        services.add(new StoredService(
                Service.TARGET,
                kind,
                whole("target.replicas", 1),
                limits(),
                kind == TargetKind.BUILT_IN ? builtIn() : null,
                kind == TargetKind.LAB ? text("lab.kind", "") : null,
                kind == TargetKind.IMAGE ? launch("target.") : null,
                null,
                null,
                null));
        for (String key : settings.keySet()) {
            Matcher name = SERVICE.matcher(key);
            if (name.matches()) {
                Target.Launch launch = launch("target.services." + name.group(1) + ".");
                services.add(new StoredService(
                        name.group(1), TargetKind.IMAGE, 1, Limits.NONE, null, null, launch, null, null, null));
            }
        }
        return services;
    }

    private Limits limits() {
        return new Limits(
                find("limits.cpus", TypedCells::cpus),
                find("limits.cpuset", CpuSet::parse),
                duration("limits.period", "100ms"),
                find("limits.burst", Units::duration),
                find("limits.memory", Units::size),
                find("limits.request", TypedCells::cpus),
                find("limits.startup_cpus", TypedCells::cpus));
    }

    private Target.BuiltIn builtIn() {
        ServeOrder serve = new ServeOrder(
                duration("target.burn", "0").toNanos(),
                settings.containsKey("target.threads") ? find("target.threads", Integer::valueOf) : (Integer) 16,
                ServeOrder.Threading.valueOf(constant(text("target.threading", "pool"))),
                ServeOrder.AccessLog.valueOf(constant(text("target.access_log", "none"))),
                find(
                        "target.neighbor",
                        on -> new ServeOrder.Neighbor(
                                whole("target.neighbor.threads", 1), whole("target.neighbor.nice", 0))));
        return new Target.BuiltIn(serve, find("target.processors", Integer::valueOf));
    }

    private Target.Launch launch(String prefix) {
        return new Target.Launch(
                text(prefix + "image", ""),
                ShellWords.splitWritten(text(prefix + "entrypoint", "")),
                ShellWords.splitWritten(text(prefix + "command", "")));
    }

    private @Nullable Contention contention() {
        return find(
                "contention",
                on -> new Contention(
                        find("contention.threads", Integer::valueOf),
                        cpus(text("contention.request", "1")),
                        text("limits.exclusive", "").equals("true")));
    }

    private StoredLoad load() {
        Double rate = find("load.rate", Double::valueOf);
        Duration duration = find("load.duration", Units::duration);
        Matcher log = REPLAY.matcher(text("load.replay", ""));
        StoredLoad.Replayed replay = log.matches()
                ? new StoredLoad.Replayed(
                        log.group(1),
                        log.group(2) == null
                                ? null
                                : new BigDecimal(log.group(2)).movePointRight(6).longValue(),
                        Double.parseDouble(text("load.speed", "1")),
                        rate,
                        duration)
                : null;
        boolean auto = text("load.warmup", "auto").equals("auto");
        Duration most = duration("load.max_warmup", "10m");
        return new StoredLoad(
                replay == null ? profile(rate, duration) : null,
                replay,
                auto ? Collections.min(List.of(Duration.ofSeconds(20), most)) : duration("load.warmup", "0"),
                auto ? most : null,
                duration("load.timeout", "10s"),
                whole("load.connections", 1024),
                whole("load.agents", 1),
                Long.parseLong(text("load.seed", "1")),
                text("load.http", "").equals("2"),
                requests(),
                List.of());
    }

    private LoadProfile profile(@Nullable Double rate, @Nullable Duration duration) {
        Arrivals arrivals = switch (text("load.arrivals", "poisson")) {
            case "constant" -> Arrivals.CONSTANT;
            case "bursts" -> Arrivals.bursts(whole("load.burst_size", 10));
            default -> Arrivals.POISSON;
        };
        List<Stage> stages = new ArrayList<>();
        double reached = 0;
        for (MatchResult stage :
                STAGE.matcher(text("load.stages", "")).results().toList()) {
            double from = stage.group(1) == null ? reached : Double.parseDouble(stage.group(1));
            reached = stage.group(2) == null ? from : Double.parseDouble(stage.group(2));
            stages.add(new Stage(from, reached, Units.duration(stage.group(3)).toNanos()));
        }
        return stages.isEmpty()
                ? new SteadyLoad(
                        arrivals,
                        requireNonNullElse(rate, 0.0),
                        duration("load.duration", "30s").toNanos())
                : Load.adjusted(new StagedLoad(arrivals, List.copyOf(stages), 1), rate, duration);
    }

    private List<StoredLoad.Share> requests() {
        List<MatchResult> entries =
                REQUEST.matcher(text("load.requests", "")).results().toList();
        if (entries.isEmpty()) {
            String path = text("load.path", text("target.url", "").replaceFirst("^[^/]*//[^/?#]*", ""));
            return List.of(new StoredLoad.Share(path.isEmpty() ? "/" : path, 1));
        }
        Set<@Nullable String> taken = new HashSet<>();
        entries.forEach(entry -> taken.add(entry.group(2)));
        List<StoredLoad.Share> shares = new ArrayList<>();
        for (MatchResult entry : entries) {
            String wanted = (entry.group(1).equals("GET") ? "" : entry.group(1) + " ") + entry.group(3);
            String name = requireNonNullElse(entry.group(2), wanted);
            for (int copy = 2; entry.group(2) == null && !taken.add(name); copy++) {
                name = wanted + " #" + copy;
            }
            shares.add(new StoredLoad.Share(name, Double.parseDouble(entry.group(4))));
        }
        return shares;
    }

    private String text(String key, String otherwise) {
        return requireNonNull(settings.getOrDefault(key, otherwise));
    }

    /** Null for a setting that is absent, or is a word for no value. */
    private <T> @Nullable T find(String key, Function<String, T> parse) {
        String text = text(key, "none");
        return text.equals("none") || text.equals("auto") ? null : parse.apply(text);
    }

    private int whole(String key, int otherwise) {
        return requireNonNullElse(find(key, Integer::valueOf), otherwise);
    }

    private Duration duration(String key, String otherwise) {
        return Units.duration(text(key, otherwise));
    }

    /** A watched quota need not be whole millicores. */
    private static CpuLimit cpus(String text) {
        return CpuLimit.of(Double.parseDouble(text));
    }

    private static String constant(String word) {
        return word.toUpperCase(Locale.ROOT).replace('-', '_');
    }
}
