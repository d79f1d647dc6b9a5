package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.DEFERRED;
import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.SECRET;
import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.choice;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.fields;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.KeyTable.Scope;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Every key of a plan. Checking, defaults, suggestions and the JSON Schema all come from this table. */
public final class Keys {
    public static final KeyTable PLAN = new KeyTable();

    private static final Scope ANY = PLAN.scope();
    private static final Scope BUILT_IN = PLAN.scope(TargetKind.BUILT_IN);
    private static final Scope CONTAINER = PLAN.scope(TargetKind.IMAGE);
    private static final Scope OWN = PLAN.scope(TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Scope RUNNING = PLAN.scope(TargetKind.URL);
    private static final Scope PROJECT = PLAN.scope(TargetKind.COMPOSE);
    private static final Scope STACK = withStacks();
    private static final Scope SERVED = withStacks(TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Scope STARTED = withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Scope LIMITED =
            withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.LAB);
    private static final Scope LOADED =
            withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.URL);
    private static final Scope LAB = PLAN.scope(TargetKind.LAB);

    private static final ValueType<String> IMAGE_NAME = matching("\\w[\\w.:/@-]*", "an image such as api:1.2");
    private static final ValueType<String> DOCKER_NAME =
            matching("\\w[\\w.-]*", "a name of letters, digits, dots, dashes and underscores");
    private static final ValueType<String> ENV_NAME =
            matching("[^=\\s\\p{Cntrl}]+", "NAME: value, with no = or space in the name");
    private static final ValueType<String> FOLDER_NAME = matching(
            "(?!\\.\\.?$)[^/\\\\\\p{Cntrl}]{1,100}",
            "up to 100 characters without slashes or control characters, since it names a folder");
    private static final ValueType<Integer> PORT_NUMBER = integer(1, 65_535);

    public static final Key<String> NAME =
            ANY.key("name", FOLDER_NAME).help("Names the runs. Default: the file's name without its extension.");

    public static final Key<Duration> BURN = BUILT_IN.key("target.burn", duration(Duration.ZERO, ServeOrder.MAX_BURN))
            .help("The built-in target: CPU time per request.");
    public static final Key<Integer> THREADS = BUILT_IN.key(
                    "target.threads", integer(1, 10_000).or("auto"), "16")
            .help("Worker threads; auto is the processor count that the JVM sees.");
    public static final Key<Integer> PROCESSORS = BUILT_IN.key(
                    "target.processors", integer(1, 4096).or("auto", "none"), "auto")
            .help("Overrides the processor count that the JVM sees.");
    public static final Key<ServeOrder.Threading> THREADING = BUILT_IN.key(
                    "target.threading", choice(ServeOrder.Threading.class), "pool")
            .help("Which thread burns a request's CPU time.");
    public static final Key<ServeOrder.AccessLog> ACCESS_LOG = BUILT_IN.key(
                    "target.access_log", choice(ServeOrder.AccessLog.class), "none")
            .help("How a line for each request reaches a file.");
    public static final Key<Boolean> NEIGHBOR = BUILT_IN.key(
                    "target.neighbor", FLAG.or("none", "false", "no", "off"), "none")
            .help("A CPU-bound process inside the same limits.");
    public static final Key<Integer> NEIGHBOR_THREADS =
            BUILT_IN.key("target.neighbor.threads", integer(1, 1024), "1").help("The neighbor's busy threads.");
    public static final Key<Integer> NEIGHBOR_NICE =
            BUILT_IN.key("target.neighbor.nice", integer(0, 19), "0").help("The neighbor's nice value.");

    public static final Key<String> IMAGE =
            CONTAINER.key("target.image", IMAGE_NAME).help("Your image.");
    public static final Key<ValueTypes.Words> COMMAND = OWN.key("target.command", ValueTypes.COMMAND)
            .help("Your process, or with an image its CMD: a list, or one string split as a shell would.");
    public static final Key<ValueTypes.Words> ENTRYPOINT = CONTAINER
            .key("target.entrypoint", ValueTypes.COMMAND)
            .help("Replaces the image's ENTRYPOINT, and discards its CMD.");
    public static final Key<String> WORKDIR = OWN.key("target.workdir", TEXT)
            .help("The folder in which it starts. Default: the image's, or for a command the plan's.");
    public static final Key<Integer> PORT =
            SERVED.key("target.port", PORT_NUMBER).help("The port that the target listens on.");
    public static final Key<SecretText> ENV = PLAN.scope(TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.COMPOSE)
            .key("target.env.*", SECRET)
            .help("An environment variable of the target.");
    public static final Key<String> READY = SERVED.key("target.ready", RequestValueTypes.PATH.or("none"))
            .help("A path that answers once the target is ready. Default: its port accepts a connection.");
    public static final Key<Duration> READY_TIMEOUT = SERVED.key(
                    "target.ready_timeout", duration("1ms", "1h"), Units.duration(Target.Ready.DEFAULT_TIMEOUT))
            .help("How long the target may take to get ready.");
    public static final Key<String> USER = CONTAINER
            .key("target.user", matching("[0-9]{1,10}(:[0-9]{1,10})?", "a numeric uid or uid:gid, such as 1000:1000"))
            .help("The numeric uid or uid:gid to run as.");
    public static final Key<List<Target.Mount>> MOUNTS =
            CONTAINER.key("target.mounts", MountParser.TYPE.list()).help("Mounts, each source:destination[:ro].");
    public static final Key<String> NETWORK =
            CONTAINER.key("target.network", DOCKER_NAME).help("A Docker network that exists, to join.");
    public static final Key<String> SERVICE_IMAGE = CONTAINER
            .key("target.services.*.image", IMAGE_NAME)
            .help("The image of a container that the target needs.");
    public static final Key<SecretText> SERVICE_ENV =
            CONTAINER.key("target.services.*.env.*", SECRET).help("An environment variable of the service.");
    public static final Key<ValueTypes.Words> SERVICE_COMMAND = CONTAINER
            .key("target.services.*.command", ValueTypes.COMMAND)
            .help("Replaces the CMD of the service's image.");
    public static final Key<ValueTypes.Words> SERVICE_ENTRYPOINT = CONTAINER
            .key("target.services.*.entrypoint", ValueTypes.COMMAND)
            .help("Replaces the ENTRYPOINT of the service's image, and discards its CMD.");
    public static final Key<List<Target.Mount>> SERVICE_MOUNTS = CONTAINER
            .key("target.services.*.mounts", MountParser.TYPE.list())
            .help("The service's mounts, each source:destination[:ro].");
    public static final Key<Integer> SERVICE_PORT =
            CONTAINER.key("target.services.*.port", PORT_NUMBER).help("The port to wait for.");

    public static final Key<List<String>> COMPOSE = PROJECT.key(
                    "target.compose", TEXT.list().where(files -> !files.isEmpty(), "at least one file"))
            .help("A Compose file, or a list of them, run as it is under a project name of the run's own.");
    public static final Key<List<String>> MANIFESTS = PLAN.scope(TargetKind.MANIFESTS)
            .key("target.manifests", TEXT.list().where(paths -> !paths.isEmpty(), "at least one file or folder"))
            .help("Kubernetes manifests, as files or folders, applied in a namespace of the run's own.");
    public static final Key<String> SERVICE =
            STACK.key("target.service", TEXT).help("The service of those files that takes the load.");
    public static final Key<List<String>> PROFILES =
            PROJECT.key("target.profiles", DOCKER_NAME.list()).help("The Compose profiles to enable.");
    public static final Key<List<String>> ENV_FILES =
            PROJECT.key("target.env_files", TEXT.list()).help("Files of variables for Compose, in place of .env.");
    public static final Key<SecretText> VARIABLES =
            PROJECT.key("target.variables.*", SECRET).help("A variable that the Compose files use.");
    public static final Key<List<String>> JOBS = PROJECT.key("target.jobs", DOCKER_NAME.list())
            .help("Services that run once and end, and that no other waits for. The load does.");
    public static final Key<List<String>> SEED_VOLUMES = PROJECT.key(
                    "target.seed",
                    matching("[\\w.-]+(=\\w[\\w.-]*)?", "a volume of the files, or VOLUME=SOURCE")
                            .list())
            .help("Volumes that start as a copy of your project's, or with VOLUME=SOURCE of another Docker volume.");

    public static final Key<TargetUrl> URL =
            RUNNING.key("target.url", TargetUrl.TYPE).help("A service that already runs.");
    public static final Key<String> URL_CONTAINER =
            RUNNING.key("target.container", DOCKER_NAME).help("The container whose counters to read.");
    public static final Key<String> URL_CGROUP =
            RUNNING.key("target.cgroup", TEXT).help("The cgroup whose counters to read.");
    public static final Key<Integer> REPLICAS =
            STARTED.key("target.replicas", integer(1, 1000), "1").help("Copies of the target, each under the limits.");

    public static final Key<CpuLimit> CPUS = LIMITED.key("limits.cpus", ValueTypes.CPUS.or("none", "unlimited"), "none")
            .help("The CPU quota, such as 0.5 or 500m.");
    public static final Key<CpuSet> CPUSET = LIMITED.key("limits.cpuset", ValueTypes.CPUSET.or("none"), "none")
            .help("The CPUs to run on, such as 0-1 or '0,2'.");
    public static final Key<Duration> PERIOD = LIMITED.key(
                    "limits.period", wholeMicros("1ms", "1s"), Units.duration(Limits.DEFAULT_PERIOD))
            .help("The period over which the quota is counted.");
    public static final Key<Duration> BURST = LIMITED.key(
                    "limits.burst", wholeMicros("1us", "1h").or("none", "0", "0s", "0ms"), "none")
            .help("Unused quota that may be carried over, at most the quota.");
    public static final Key<Long> MEMORY = LIMITED.key(
                    "limits.memory", ValueTypes.size(6L << 20, 64L << 40).or("none", "unlimited"), "none")
            .help("The memory limit, such as 512MiB.");
    public static final Key<CpuLimit> REQUEST = LIMITED.key("limits.request", ValueTypes.CPUS.or("none"), "none")
            .help("The CPU request, which sets the cgroup's weight.");
    public static final LimitKeys LIMITS = new LimitKeys(CPUS, CPUSET, PERIOD, BURST, MEMORY, REQUEST);
    static final LimitKeys SERVICE_LIMITS = LIMITS.forServices(withStacks(TargetKind.IMAGE));
    public static final Key<CpuLimit> STARTUP_CPUS = STARTED.key("limits.startup_cpus", ValueTypes.CPUS.or("none"))
            .help("The quota until the target is ready; cpus is then set in place. Default: cpus from the start.");
    public static final Key<Boolean> EXCLUSIVE =
            STARTED.key("limits.exclusive", FLAG).help("Keeps the tenants of contention off limits.cpuset.");

    public static final Key<Boolean> CONTENTION = STARTED.key("contention", FLAG.or("none", "false", "no", "off"))
            .help("Other tenants of the node: always busy, outside the target's limits, on the target's CPUs.");
    public static final Key<Integer> CONTENTION_THREADS = STARTED.key(
                    "contention.threads", integer(1, 1024).or("auto"), "auto")
            .help("Their busy threads; auto is one for each CPU.");
    public static final Key<CpuLimit> CONTENTION_REQUEST =
            STARTED.key("contention.request", ValueTypes.CPUS, "1").help("Their CPU requests together.");

    public static final Key<Double> RATE =
            LOADED.key("load.rate", ValueTypes.RATE).help("Requests per second, or a rate such as 600/m.");
    public static final Key<List<Stage>> STAGES = LOADED.key("load.stages", StagesParser.TYPE)
            .help(
                    "Steps and ramps in place of rate and duration, such as [{rate: 50, for: 20s}, {to: 200, for: 30s}].");
    public static final Key<Replay> REPLAY = LOADED.key(Replay.KEY, ReplayParser.TYPE)
            .help("An access log or CSV file whose requests are sent at their own times, in place of rate.");
    public static final Key<Double> SPEED = LOADED.key(
                    "load.speed",
                    ValueTypes.DECIMAL.where(
                            speed -> speed >= 0.001 && speed <= 100_000, "a factor from 0.001 to 100000"),
                    "1")
            .help("How many times as fast as in the file a replay runs.");
    public static final Key<String> ARRIVALS = LOADED.key(
                    "load.arrivals", choice(List.of("constant", "poisson", "bursts")), "poisson")
            .help("How requests are spaced in time.");
    public static final Key<Integer> BURST_SIZE = LOADED.key("load.burst_size", integer(1, 100_000), "10")
            .help("With arrivals: bursts, how many requests are due together.");
    public static final Key<Duration> DURATION =
            LOADED.key("load.duration", duration("1ms", "24h"), "30s").help("The measured window.");
    public static final Key<Duration> WARMUP = LOADED.key(
                    "load.warmup", duration("0", "24h").or("auto"), "5s")
            .help("Load before the measured window, or auto: until CPU per request has settled.");
    public static final Key<Duration> MAX_WARMUP = LOADED.key("load.max_warmup", duration("1s", "24h"))
            .help("The longest that warmup: auto may take. Default: 10m.");
    public static final Key<Duration> TIMEOUT = LOADED.key("load.timeout", duration("1ms", "1h"), "10s")
            .help("A request's deadline, from the time it was due.");
    public static final Key<Integer> CONNECTIONS =
            LOADED.key("load.connections", integer(1, 1_000_000), "1024").help("The most connections open at once.");
    public static final Key<Integer> AGENTS =
            LOADED.key("load.agents", integer(1, 256), "1").help("Drivers that share the load.");
    public static final Key<Long> SEED = LOADED.key("load.seed", ValueTypes.whole(Long.MIN_VALUE, Long.MAX_VALUE), "1")
            .help("Fixes arrivals and drawn values.");
    public static final Key<String> HTTP =
            LOADED.key("load.http", RequestValueTypes.HTTP_VERSION, "1.1").help("The HTTP version: 1.1 or 2.");
    public static final Key<Boolean> TLS =
            LOADED.key("load.tls", FLAG, "false").help("HTTPS. An https URL, true or a map switches it on.");
    public static final Key<String> TLS_CA = LOADED.key("load.tls.ca", PemFiles.AUTHORITIES)
            .help("A PEM file of authorities to trust in place of the system's.");
    public static final Key<PemFiles.Pem> TLS_CERT = LOADED.key("load.tls.cert", PemFiles.CERT)
            .help("A PEM file with a client certificate, and any intermediate ones.");
    public static final Key<PemFiles.Pem> TLS_KEY = LOADED.key("load.tls.key", PemFiles.KEY)
            .help("A PEM file with that certificate's private key. Default: the certificate's file.");
    public static final Key<Boolean> TLS_INSECURE =
            LOADED.key("load.tls.insecure", FLAG, "false").help("Accept any certificate.");
    public static final Key<String> TLS_SERVER_NAME = LOADED.key(
                    "load.tls.server_name", matching("[\\w.:-]+", "a host name such as api.example.com"))
            .help("The name to ask for and verify. Default: the URL's host, or localhost.");
    public static final Key<String> PATH =
            LOADED.key("load.path", RequestValueTypes.PATH).help("The one path to GET. Default: /.");
    public static final Key<List<Settings>> REQUESTS = LOADED.key(
                    "load.requests",
                    fields(OfRequest.LOAD).list().where(list -> !list.isEmpty(), "at least one request"))
            .help("A weighted mix of requests, in place of path.");
    public static final Key<List<Settings>> SETUP = LOADED.key(
                    "load.setup", fields(OfRequest.SETUP).list())
            .help("Requests sent once, in order, before warm-up.");
    public static final Key<ValueSource> VALUES = LOADED.key("load.values.*", RequestValueTypes.VALUES)
            .help("What {{name}} is drawn from: a range such as 1..100000, a list, or a file of lines or CSV.");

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
            .help("Measures against the baseline in alternating slices, until the verdict is decided.");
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

    public static final Key<String> NODE_SELECTOR =
            ANY.key("kubernetes.node_selector.*", TEXT).help("A label that a target's node must have.");
    public static final Key<String> DRIVER_NODE_SELECTOR =
            ANY.key("kubernetes.driver_node_selector.*", TEXT).help("A label that a driver's node must have.");
    public static final Key<List<Settings>> TOLERATIONS = ANY.key(
                    "kubernetes.tolerations", fields(OfToleration.TABLE).list())
            .help("Tolerations, as in a pod's spec.");
    public static final Key<List<String>> PULL_SECRETS =
            ANY.key("kubernetes.pull_secrets", DOCKER_NAME.list()).help("The names of image pull secrets.");
    public static final Key<Boolean> SHARE_NODES =
            ANY.key("kubernetes.share_nodes", FLAG, "false").help("Whether two targets may share a node.");
    public static final Key<Boolean> GUARANTEED =
            ANY.key("kubernetes.guaranteed", FLAG, "false").help("Gives targets' pods the Guaranteed class.");
    public static final Key<ClusterSettings.PullPolicy> PULL_POLICY = ANY.key(
                    "kubernetes.pull_policy", choice(ClusterSettings.PullPolicy.class))
            .help("For target.image. Default: always for a tag, and the node's copy if that fails.");

    static {
        PLAN.names("target.env", ENV_NAME);
        PLAN.names("target.services", matching("[A-Za-z0-9][\\w-]{0,62}", "a host name of letters, digits and dashes"));
        PLAN.names("target.services.*.env", ENV_NAME);
        PLAN.names("target.variables", ENV_NAME);
        PLAN.names(LimitKeys.SERVICES, matching("[\\w/-]+", "a service's name, with _ for any dot"));
        PLAN.names("load.values", RequestValueTypes.VARIABLE);
        PLAN.names("lab", LabKeys.NAME);
    }

    private Keys() {}

    private static Scope withStacks(TargetKind... others) {
        return PLAN.scope(
                Stream.concat(Stream.of(others), Stream.of(TargetKind.values()).filter(TargetKind::isStack))
                        .toArray(TargetKind[]::new));
    }

    private static ValueType<Duration> wholeMicros(String min, String max) {
        return duration(min, max).where(time -> time.toNanos() % 1000 == 0, "whole microseconds");
    }

    /** The keys of an entry in {@code load.requests} or {@code load.setup}. */
    public static final class OfRequest {
        public static final KeyTable LOAD = new KeyTable();
        public static final KeyTable SETUP = new KeyTable();

        public static final Key<String> NAME =
                LOAD.scope().key("name", TEXT).help("Names its figures. Default: its method and path.");
        public static final Key<String> METHOD =
                LOAD.scope().key("method", RequestValueTypes.METHOD, "GET").help("The HTTP method.");
        public static final Key<String> PATH =
                LOAD.scope().key("path", RequestValueTypes.PATH, "/").help("The path and query.");
        public static final Key<SecretText> HEADERS =
                LOAD.scope().key("headers.*", RequestValueTypes.HEADER_VALUE).help("A header to send.");
        public static final Key<RequestBody> BODY =
                LOAD.scope().key("body", RequestBody.WRITTEN).help("Text, or a map or list to send as JSON.");
        public static final Key<RequestBody> BODY_FILE =
                LOAD.scope().key("body_file", RequestBody.FROM_FILE).help("A file to send as the body.");
        public static final Key<List<Integer>> EXPECT = LOAD.scope()
                .key("expect", integer(200, 599).list())
                .help("The statuses that count as success. Default: 2xx and 304.");
        public static final Key<List<SecretText>> CHECK_CONTAINS = LOAD.scope()
                .key("check.contains", RequestValueTypes.CONTAINED.list())
                .help("Text that the response's body must contain.");
        public static final Key<SecretText> CHECK_JSON = LOAD.scope()
                .key("check.json.*", RequestBody.JSON_VALUE)
                .help("The value that the response must have at a JSON pointer.");
        public static final Key<SecretText> CHECK_HEADER = LOAD.scope()
                .key("check.header.*", RequestValueTypes.HEADER_VALUE)
                .help("The value that a header of the response must have.");

        static {
            // A setup request takes all the keys above, and differs in those below.
            LOAD.keys().forEach(SETUP::add);
        }

        public static final Key<Double> WEIGHT = LOAD.scope()
                .key("weight", ValueTypes.DECIMAL.where(weight -> weight > 0, "a number above 0"), "1")
                .help("Its share of the mix.");
        public static final Key<String> CAPTURE = SETUP.scope()
                .key(
                        "capture.*",
                        matching("/.*|" + RequestValueTypes.TOKEN, "a JSON pointer such as /token, or a header's name"))
                .help("Fills a variable from the response: a JSON pointer, or a header's name.");

        static {
            for (KeyTable table : List.of(LOAD, SETUP)) {
                table.names("headers", RequestValueTypes.HEADER_NAME);
                table.names("check.json", RequestValueTypes.POINTER);
                table.names("check.header", matching(RequestValueTypes.TOKEN, "a header's name, such as Content-Type"));
            }
            SETUP.names("capture", RequestValueTypes.VARIABLE);
        }

        private OfRequest() {}
    }

    /** The keys of an entry in {@code kubernetes.tolerations}. */
    public static final class OfToleration {
        public static final KeyTable TABLE = new KeyTable();

        public static final Key<String> KEY = TABLE.scope().key("key", TEXT).help("The taint's key.");
        public static final Key<String> OPERATOR = TABLE.scope()
                .key("operator", choice(List.of("Equal", "Exists")), "Equal")
                .help("How to match the taint.");
        public static final Key<String> VALUE = TABLE.scope().key("value", TEXT).help("The taint's value, for Equal.");
        public static final Key<String> EFFECT = TABLE.scope()
                .key("effect", choice(List.of("NoSchedule", "PreferNoSchedule", "NoExecute")))
                .help("The taint's effect. Default: any.");

        private OfToleration() {}
    }
}
