package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.LATER;
import static dev.throttlelab.plan.parse.schema.ValueTypes.SECRET;
import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.choice;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.fields;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every key of a plan. Checking, defaults, suggestions and the JSON Schema all come from this table. */
public final class Keys {
    public static final KeyTable PLAN = new KeyTable();

    private static final Set<TargetKind> BUILT_IN = Set.of(TargetKind.BUILT_IN);
    private static final Set<TargetKind> CONTAINER = Set.of(TargetKind.IMAGE);
    private static final Set<TargetKind> OWN = Set.of(TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Set<TargetKind> RUNNING = Set.of(TargetKind.URL);
    private static final Set<TargetKind> STARTED = Set.of(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Set<TargetKind> LIMITED =
            Set.of(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.LAB);
    private static final Set<TargetKind> LOADED =
            Set.of(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.URL);
    private static final Set<TargetKind> LAB = Set.of(TargetKind.LAB);

    private static final ValueType<String> IMAGE_NAME = matching("\\w[\\w.:/@-]*", "an image such as api:1.2");
    private static final ValueType<String> DOCKER_NAME =
            matching("\\w[\\w.-]*", "a name of letters, digits, dots, dashes and underscores");
    private static final ValueType<String> ENV_NAME =
            matching("[^=\\s\\p{Cntrl}]+", "NAME: value, with no = or space in the name");
    private static final ValueType<Integer> PORT_NUMBER = integer(1, 65_535);

    public static final Key<String> NAME = PLAN.add(
            "name",
            matching(
                    "(?!\\.\\.?$)[^/\\\\\\p{Cntrl}]{1,100}",
                    "up to 100 characters without slashes, since it names a folder"),
            null,
            "Names the runs. Default: the file's name without its extension.");

    public static final Key<Duration> BURN = PLAN.add(
            "target.burn",
            duration(Duration.ZERO, ServeOrder.MAX_BURN),
            null,
            BUILT_IN,
            "The built-in target: CPU time a request.");
    public static final Key<Integer> THREADS = PLAN.add(
            "target.threads",
            integer(1, 10_000).or("auto"),
            "16",
            BUILT_IN,
            "Worker threads; auto is the processor count that the JVM sees.");
    public static final Key<Integer> PROCESSORS = PLAN.add(
            "target.processors",
            integer(1, 4096).or("auto", "none"),
            "auto",
            BUILT_IN,
            "Overrides the processor count that the JVM sees.");
    public static final Key<ServeOrder.Threading> THREADING = PLAN.add(
            "target.threading",
            choice(ServeOrder.Threading.class),
            "pool",
            BUILT_IN,
            "Which thread burns a request's CPU time.");
    public static final Key<ServeOrder.AccessLog> ACCESS_LOG = PLAN.add(
            "target.access_log",
            choice(ServeOrder.AccessLog.class),
            "none",
            BUILT_IN,
            "How a line for each request reaches a file.");
    public static final Key<Boolean> NEIGHBOR = PLAN.add(
            "target.neighbor",
            FLAG.or("none", "false", "no", "off"),
            "none",
            BUILT_IN,
            "A CPU-bound process inside the same limits.");
    public static final Key<Integer> NEIGHBOR_THREADS =
            PLAN.add("target.neighbor.threads", integer(1, 1024), "1", BUILT_IN, "The neighbor's busy threads.");
    public static final Key<Integer> NEIGHBOR_NICE =
            PLAN.add("target.neighbor.nice", integer(0, 19), "0", BUILT_IN, "The neighbor's nice value.");

    public static final Key<String> IMAGE = PLAN.add("target.image", IMAGE_NAME, null, CONTAINER, "Your image.");
    public static final Key<List<String>> COMMAND = PLAN.add(
            "target.command",
            ValueTypes.COMMAND,
            null,
            OWN,
            "Your process, or with an image its CMD: a list, or one string split as a shell would.");
    public static final Key<Integer> PORT =
            PLAN.add("target.port", PORT_NUMBER, null, OWN, "The port that the target listens on.");
    public static final Key<SecretText> ENV =
            PLAN.add("target.env.*", SECRET, null, OWN, "An environment variable of the target.");
    public static final Key<String> READY = PLAN.add(
            "target.ready",
            RequestValueTypes.PATH.or("none"),
            null,
            OWN,
            "A path that answers once the target is ready. Default: its port accepts a connection.");
    public static final Key<Duration> READY_TIMEOUT = PLAN.add(
            "target.ready_timeout",
            duration("1ms", "1h"),
            Units.duration(Target.Ready.DEFAULT_TIMEOUT),
            OWN,
            "How long the target may take to get ready.");
    public static final Key<String> USER = PLAN.add(
            "target.user",
            matching("[0-9]{1,10}(:[0-9]{1,10})?", "a numeric uid or uid:gid, such as 1000:1000"),
            null,
            CONTAINER,
            "The numeric uid or uid:gid to run as.");
    public static final Key<List<Target.Mount>> MOUNTS = PLAN.add(
            "target.mounts", MountParser.SHAPE.list(), null, CONTAINER, "Mounts, each source:destination[:ro].");
    public static final Key<String> NETWORK =
            PLAN.add("target.network", DOCKER_NAME, null, CONTAINER, "A Docker network that exists, to join.");
    public static final Key<String> SERVICE_IMAGE = PLAN.add(
            "target.services.*.image", IMAGE_NAME, null, CONTAINER, "The image of a container that the target needs.");
    public static final Key<SecretText> SERVICE_ENV =
            PLAN.add("target.services.*.env.*", SECRET, null, CONTAINER, "An environment variable of the service.");
    public static final Key<List<String>> SERVICE_COMMAND = PLAN.add(
            "target.services.*.command",
            ValueTypes.COMMAND,
            null,
            CONTAINER,
            "Replaces the CMD of the service's image.");
    public static final Key<Integer> SERVICE_PORT =
            PLAN.add("target.services.*.port", PORT_NUMBER, null, CONTAINER, "The port to wait for.");

    public static final Key<TargetUrl> URL =
            PLAN.add("target.url", TargetUrl.SHAPE, null, RUNNING, "A service that already runs.");
    public static final Key<String> URL_CONTAINER =
            PLAN.add("target.container", DOCKER_NAME, null, RUNNING, "The container whose counters to read.");
    public static final Key<String> URL_CGROUP =
            PLAN.add("target.cgroup", TEXT, null, RUNNING, "The cgroup whose counters to read.");
    public static final Key<Integer> REPLICAS =
            PLAN.add("target.replicas", integer(1, 1000), "1", STARTED, "Copies of the target, each under the limits.");

    public static final Key<CpuLimit> CPUS = PLAN.add(
            "limits.cpus",
            ValueTypes.CPUS.or("none", "unlimited"),
            "none",
            LIMITED,
            "The CPU quota, such as 0.5 or 500m.");
    public static final Key<CpuSet> CPUSET = PLAN.add(
            "limits.cpuset",
            ValueTypes.CPUSET.or("none"),
            "none",
            LIMITED,
            "The CPUs to run on, such as 0-1 or '0,2'.");
    public static final Key<Duration> PERIOD = PLAN.add(
            "limits.period",
            duration("1ms", "1s").where(Keys::isWholeMicros, "whole microseconds"),
            Units.duration(Limits.DEFAULT_PERIOD),
            LIMITED,
            "The period over which the quota is counted.");
    public static final Key<Duration> BURST = PLAN.add(
            "limits.burst",
            duration("1us", "1h")
                    .where(Keys::isWholeMicros, "whole microseconds")
                    .or("none", "0", "0s", "0ms"),
            "none",
            LIMITED,
            "Unused quota that may be carried over, at most the quota.");
    public static final Key<Long> MEMORY = PLAN.add(
            "limits.memory",
            ValueTypes.size(6L << 20, 64L << 40).or("none", "unlimited"),
            "none",
            LIMITED,
            "The memory limit, such as 512MiB.");
    public static final Key<CpuLimit> REQUEST =
            PLAN.add("limits.request", ValueTypes.CPUS.or("none"), "none", LIMITED, "The Kubernetes CPU request.");

    public static final Key<Double> RATE =
            PLAN.add("load.rate", ValueTypes.RATE, null, LOADED, "Requests a second, or such as 600/m.");
    public static final Key<Arrivals> ARRIVALS =
            PLAN.add("load.arrivals", choice(Arrivals.class), "poisson", LOADED, "How requests are spaced in time.");
    public static final Key<Duration> DURATION =
            PLAN.add("load.duration", duration("1ms", "24h"), "30s", LOADED, "The measured window.");
    public static final Key<Duration> WARMUP =
            PLAN.add("load.warmup", duration("0", "24h"), "5s", LOADED, "Load before the measured window.");
    public static final Key<Duration> TIMEOUT = PLAN.add(
            "load.timeout", duration("1ms", "1h"), "10s", LOADED, "A request's deadline, from the time it was due.");
    public static final Key<Integer> CONNECTIONS =
            PLAN.add("load.connections", integer(1, 1_000_000), "1024", LOADED, "The most connections open at once.");
    public static final Key<Integer> AGENTS =
            PLAN.add("load.agents", integer(1, 256), "1", LOADED, "Drivers that share the load.");
    public static final Key<Long> SEED = PLAN.add(
            "load.seed",
            ValueTypes.whole(Long.MIN_VALUE, Long.MAX_VALUE),
            "1",
            LOADED,
            "Fixes arrivals and drawn values.");
    public static final Key<String> HTTP =
            PLAN.add("load.http", RequestValueTypes.HTTP_VERSION, "1.1", LOADED, "The HTTP version: 1.1 or 2.");
    public static final Key<Boolean> TLS =
            PLAN.add("load.tls", FLAG, "false", LOADED, "HTTPS. An https URL, true or a map switches it on.");
    public static final Key<String> TLS_CA = PLAN.add(
            "load.tls.ca",
            RequestValueTypes.AUTHORITIES,
            null,
            LOADED,
            "A PEM file of authorities to trust in place of the system's.");
    public static final Key<Boolean> TLS_INSECURE =
            PLAN.add("load.tls.insecure", FLAG, "false", LOADED, "Accept any certificate.");
    public static final Key<String> TLS_SERVER_NAME = PLAN.add(
            "load.tls.server_name",
            matching("[\\w.:-]+", "a host name such as api.example.com"),
            null,
            LOADED,
            "The name to ask for and verify. Default: the URL's host, or localhost.");
    public static final Key<String> PATH =
            PLAN.add("load.path", RequestValueTypes.PATH, null, LOADED, "The one path to GET. Default: /.");
    public static final Key<List<Settings>> REQUESTS = PLAN.add(
            "load.requests",
            fields(OfRequest.LOAD).list().where(list -> !list.isEmpty(), "at least one request"),
            null,
            LOADED,
            "A weighted mix of requests, in place of path.");
    public static final Key<List<Settings>> SETUP = PLAN.add(
            "load.setup",
            fields(OfRequest.SETUP).list(),
            null,
            LOADED,
            "Requests sent once, in order, before warm-up.");
    public static final Key<LoadOrder.Values> VALUES = PLAN.add(
            "load.values.*",
            RequestValueTypes.VALUES,
            null,
            LOADED,
            "What {{name}} is drawn from: a range such as 1..100000, a list, or a file.");

    public static final Key<String> LAB_KIND =
            PLAN.add("lab.kind", LabKeys.KIND, null, LAB, "The scheduler lab to run, in place of target and load.");
    static final Key<YamlNode> LAB_SETTING = PLAN.add("lab.*", LATER, null, LAB, "A setting of that lab.");

    public static final Key<Integer> REPETITIONS = PLAN.add("repetitions", integer(1, 1000), "3", "Trials a cell.");
    public static final Key<List<Goal>> GOALS = PLAN.add(
            "goals", ValueTypes.GOAL.list(), null, LOADED, "Bounds that every cell must meet, such as p99 < 100ms.");
    public static final Key<YamlNode> BASELINE = PLAN.add(
            "baseline.*",
            new ValueType<>(ValueType.Form.SINGLE, Map.of(), LATER.reader()),
            null,
            "The value of an axis with which its other values are compared.");

    public static final Key<Search.Dimension> SEARCH_FOR = PLAN.add(
            "search.for",
            choice(Search.Dimension.class),
            null,
            LOADED,
            "Find the smallest limit, or the highest rate, that meets the goals.");
    public static final Key<YamlNode> SEARCH_FROM =
            PLAN.add("search.from", LATER, null, LOADED, "The low end of the search.");
    public static final Key<YamlNode> SEARCH_TO =
            PLAN.add("search.to", LATER, null, LOADED, "The high end of the search.");
    public static final Key<Double> SEARCH_PRECISION = PLAN.add(
            "search.precision",
            ValueTypes.SHARE.where(share -> share >= 0.001 && share <= 1, "0.1% to 100%"),
            "5%",
            LOADED,
            "The bracket's final width.");
    public static final Key<Duration> SEARCH_BUDGET =
            PLAN.add("search.budget", duration("1s", "7d"), "30m", LOADED, "How long a search may measure.");

    public static final Key<String> NODE_SELECTOR =
            PLAN.add("kubernetes.node_selector.*", TEXT, null, "A label that a target's node must have.");
    public static final Key<String> DRIVER_NODE_SELECTOR =
            PLAN.add("kubernetes.driver_node_selector.*", TEXT, null, "A label that a driver's node must have.");
    public static final Key<List<Settings>> TOLERATIONS = PLAN.add(
            "kubernetes.tolerations", fields(OfToleration.TABLE).list(), null, "Tolerations, as in a pod's spec.");
    public static final Key<List<String>> PULL_SECRETS =
            PLAN.add("kubernetes.pull_secrets", DOCKER_NAME.list(), null, "The names of image pull secrets.");
    public static final Key<Boolean> SHARE_NODES =
            PLAN.add("kubernetes.share_nodes", FLAG, "false", "Whether two targets may share a node.");

    static {
        PLAN.names("target.env", ENV_NAME);
        PLAN.names("target.services", matching("[A-Za-z0-9][\\w-]{0,62}", "a host name of letters, digits and dashes"));
        PLAN.names("target.services.*.env", ENV_NAME);
        PLAN.names("load.values", Placeholders.VARIABLE);
        PLAN.names("lab", LabKeys.NAME);
    }

    private Keys() {}

    private static boolean isWholeMicros(Duration time) {
        return time.toNanos() % 1000 == 0;
    }

    /** The keys of an entry in {@code load.requests} or {@code load.setup}. */
    public static final class OfRequest {
        public static final KeyTable LOAD = new KeyTable();
        public static final KeyTable SETUP = new KeyTable();

        public static final Key<String> NAME =
                both("name", TEXT, null, "Names its figures. Default: its method and path.");
        public static final Key<String> METHOD = both("method", RequestValueTypes.METHOD, "GET", "The HTTP method.");
        public static final Key<String> PATH = both("path", RequestValueTypes.PATH, "/", "The path and query.");
        public static final Key<SecretText> HEADERS =
                both("headers.*", RequestValueTypes.HEADER_VALUE, null, "A header to send.");
        public static final Key<RequestBody> BODY =
                both("body", RequestBody.WRITTEN, null, "Text, or a map or list to send as JSON.");
        public static final Key<RequestBody> BODY_FILE =
                both("body_file", RequestBody.FROM_FILE, null, "A file to send as the body.");
        public static final Key<List<Integer>> EXPECT = both(
                "expect", integer(200, 599).list(), null, "The statuses that count as success. Default: 2xx and 304.");
        public static final Key<Double> WEIGHT = LOAD.add(
                "weight",
                ValueTypes.DECIMAL.where(weight -> weight > 0, "a number above 0"),
                "1",
                "Its part of the mix.");
        public static final Key<String> CAPTURE = SETUP.add(
                "capture.*",
                matching("/.*|" + RequestValueTypes.TOKEN, "a JSON pointer such as /token, or a header's name"),
                null,
                "Fills a variable from the response: a JSON pointer, or a header's name.");

        static {
            LOAD.names("headers", RequestValueTypes.HEADER_NAME);
            SETUP.names("headers", RequestValueTypes.HEADER_NAME);
            SETUP.names("capture", Placeholders.VARIABLE);
        }

        private OfRequest() {}

        private static <T> Key<T> both(String name, ValueType<T> shape, @Nullable String fallback, String help) {
            SETUP.add(name, shape, fallback, help);
            return LOAD.add(name, shape, fallback, help);
        }
    }

    /** The keys of an entry in {@code kubernetes.tolerations}. */
    public static final class OfToleration {
        public static final KeyTable TABLE = new KeyTable();

        public static final Key<String> KEY = TABLE.add("key", TEXT, null, "The taint's key.");
        public static final Key<String> OPERATOR =
                TABLE.add("operator", choice(List.of("Equal", "Exists")), "Equal", "How to match the taint.");
        public static final Key<String> VALUE = TABLE.add("value", TEXT, null, "The taint's value, for Equal.");
        public static final Key<String> EFFECT = TABLE.add(
                "effect",
                choice(List.of("NoSchedule", "PreferNoSchedule", "NoExecute")),
                null,
                "The taint's effect. Default: any.");

        private OfToleration() {}
    }
}
