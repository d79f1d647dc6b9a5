package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.SECRET;
import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.choice;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.KeyTable.Scope;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Units;
import java.time.Duration;
import java.util.List;

/** The keys under {@code target}. */
public final class TargetKeys {
    static final KeyTable TABLE = new KeyTable();

    private static final Scope BUILT_IN = TABLE.scope(TargetKind.BUILT_IN);
    private static final Scope CONTAINER = TABLE.scope(TargetKind.IMAGE);
    private static final Scope OWN = TABLE.scope(TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Scope RUNNING = TABLE.scope(TargetKind.URL);
    private static final Scope PROJECT = TABLE.scope(TargetKind.COMPOSE);
    private static final Scope STACK = TABLE.withStacks();
    private static final Scope SERVED = TABLE.withStacks(TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Scope STARTED = TABLE.withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND);

    private static final ValueType<String> IMAGE_NAME = matching("\\w[\\w.:/@-]*", "an image such as api:1.2");
    static final ValueType<String> DOCKER_NAME =
            matching("\\w[\\w.-]*", "a name of letters, digits, dots, dashes and underscores");
    private static final ValueType<String> ENV_NAME =
            matching("[^=\\s\\p{Cntrl}]+", "NAME: value, with no = or space in the name");
    private static final ValueType<Integer> PORT_NUMBER = integer(1, 65_535);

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
    public static final Key<SecretText> ENV = TABLE.scope(TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.COMPOSE)
            .key("target.env.*", SECRET)
            .help("An environment variable of the target.");
    public static final Key<String> READY = SERVED.key("target.ready", GrpcValueTypes.READY.or("none"))
            .help(
                    "A path that answers once the target is ready, or grpc for its health service. Default: its port accepts a connection.");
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
                    "target.compose",
                    TEXT.list()
                            .where(files -> !files.isEmpty(), "at least one file")
                            .orAxisOfLists())
            .help(
                    "A Compose file, or a list of them, run as it is under a project name of the run's own. A list of lists is an axis.");
    public static final Key<List<String>> MANIFESTS = TABLE.scope(TargetKind.MANIFESTS)
            .key(
                    "target.manifests",
                    TEXT.list()
                            .where(paths -> !paths.isEmpty(), "at least one file or folder")
                            .orAxisOfLists())
            .help(
                    "Kubernetes manifests, as files or folders, applied in a namespace of the run's own. A list of lists is an axis.");
    public static final Key<String> SERVICE =
            STACK.key("target.service", TEXT).help("The service of those files that takes the load.");
    public static final Key<Boolean> REACH_OUTSIDE = STACK.key("target.reach_outside", FLAG, "false")
            .help(
                    "Lets the stack use addresses outside it. The load then really writes to any database that they name.");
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

    static {
        TABLE.names("target.env", ENV_NAME);
        TABLE.names(
                "target.services", matching("[A-Za-z0-9][\\w-]{0,62}", "a host name of letters, digits and dashes"));
        TABLE.names("target.services.*.env", ENV_NAME);
        TABLE.names("target.variables", ENV_NAME);
    }

    private TargetKeys() {}
}
