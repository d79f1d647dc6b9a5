package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.DEFERRED;
import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.choice;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.KeyTable.Scope;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Every key of a plan. Checking, defaults, suggestions and the JSON Schema all come from this table. The larger sections
 * declare their keys in tables of their own, which join this one.
 */
public final class Keys {
    public static final KeyTable PLAN = new KeyTable();

    private static final Scope ANY = PLAN.scope();
    private static final Scope LOADED = PLAN.underLoad();
    private static final Scope LAB = PLAN.scope(TargetKind.LAB);

    private static final ValueType<String> FOLDER_NAME = matching(
            "(?!\\.\\.?$)[^/\\\\\\p{Cntrl}]{1,100}",
            "up to 100 characters without slashes or control characters, since it names a folder");

    public static final Key<String> NAME =
            ANY.key("name", FOLDER_NAME).help("Names the runs. Default: the file's name without its extension.");

    static {
        PLAN.addAll(TargetKeys.TABLE);
        PLAN.addAll(ResourceKeys.TABLE);
        PLAN.addAll(LoadKeys.TABLE);
    }

    public static final Key<Boolean> PROFILE = LOADED.key(Cell.PROFILE, FLAG)
            .help("Samples the services' stacks during each window, to name the code that spent the quota.");

    public static final Key<String> LAB_KIND =
            LAB.key("lab.kind", LabKeys.KIND).help("The scheduler lab to run, in place of target and load.");
    static final Key<YamlNode> LAB_SETTING = LAB.key("lab.*", DEFERRED).help("A setting of that lab.");

    public static final Key<Integer> REPETITIONS =
            ANY.key("repetitions", integer(1, 1000), "3").help("Trials per cell.");
    public static final Key<List<Goal>> GOALS = LOADED.key("goals", GoalList.TYPE)
            .help("Bounds that every cell must meet, such as p99 < 100ms, or for one request checkout: p99 < 200ms.");
    public static final Key<YamlNode> BASELINE = ANY.key(
                    "baseline.*", new ValueType<>(ValueType.Form.SINGLE, Map.of(), DEFERRED.reader()))
            .help("The value of an axis with which its other values are compared.");

    public static final Key<Double> BASELINE_THRESHOLD = ANY.key("baseline.threshold", ValueTypes.SHARE)
            .help("The change from the baseline that matters; 10% by default.");

    public static final Key<Boolean> GATE = LOADED.key("gate", FLAG)
            .help("Sends each request to both the baseline and the new version, until the verdict is decided.");
    public static final Key<Double> GATE_THRESHOLD =
            LOADED.key("gate.threshold", ValueTypes.SHARE, "5%").help("The change that matters.");
    public static final Key<Duration> GATE_BUDGET = LOADED.key("gate.budget", duration("1s", "24h"), "10m")
            .help("How long each comparison may take, starts and warm-ups included.");

    public static final Key<Search.Dimension> SEARCH_FOR = LOADED.key("search.for", choice(Search.Dimension.class))
            .help("Find the smallest limit or request, or the highest rate, that meets the goals.");
    public static final Key<List<String>> SEARCH_SERVICES = LOADED.key("search.services", TEXT.list())
            .help(
                    "all, or the services whose CPU limits to search together, for the smallest total over all replicas.");
    public static final Key<YamlNode> SEARCH_FROM =
            LOADED.key("search.from", DEFERRED).help("The low end of the search.");
    public static final Key<YamlNode> SEARCH_TO =
            LOADED.key("search.to", DEFERRED).help("The high end of the search.");
    public static final Key<Double> SEARCH_PRECISION = LOADED.key(
                    "search.precision",
                    ValueTypes.SHARE.where(share -> share >= 0.001 && share <= 1, "0.1% to 100%"),
                    "5%")
            .help("How narrow the range between a value that meets the goals and one that misses must get.");
    public static final Key<Duration> SEARCH_BUDGET =
            LOADED.key("search.budget", duration("1s", "7d"), "30m").help("How long a search may measure.");

    static {
        PLAN.addAll(ClusterKeys.TABLE);
        PLAN.names("lab", LabKeys.NAME);
    }

    private Keys() {}
}
