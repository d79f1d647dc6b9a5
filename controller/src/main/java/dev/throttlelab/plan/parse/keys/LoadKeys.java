package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.choice;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.fields;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.api.load.Stage;
import dev.throttlelab.input.k6.K6ScriptReader;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.KeyTable.Scope;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.time.Duration;
import java.util.List;

/** The keys under {@code load}. */
public final class LoadKeys {
    static final KeyTable TABLE = new KeyTable();

    private static final Scope LOADED = TABLE.underLoad();

    public static final Key<Double> RATE =
            LOADED.key("load.rate", ValueTypes.RATE).help("Requests or journeys per second, or a rate such as 600/m.");
    public static final Key<List<Stage>> STAGES = LOADED.key("load.stages", StagesParser.TYPE)
            .help(
                    "Steps and ramps in place of rate and duration, such as [{rate: 50, for: 20s}, {to: 200, for: 30s}].");
    public static final Key<Replay> REPLAY = LOADED.key(Replay.KEY, ReplayParser.TYPE)
            .help("An access log or CSV file whose requests are sent at their own times, in place of rate.");
    public static final Key<K6Script> K6 = LOADED.key(
                    K6Script.KEY, new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, LoadKeys::script))
            .help("A k6 script that is the load, in place of rate and requests. It finds the target in BASE_URL.");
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
            .help("The longest that warmup: auto may take. Default: 10m, or in a gate a tenth of its budget.");
    public static final Key<Boolean> FAST_WARMUP = TABLE.withStacks(
                    TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND)
            .key("load.fast_warmup", ValueTypes.FLAG)
            .help(
                    "Whether warmup: auto may pass the plan's rate and lift CPU quotas. Default: true, unless the plan times start-up or its load may reach what the run did not start.");
    public static final Key<Duration> TIMEOUT = LOADED.key("load.timeout", duration("1ms", "1h"), "10s")
            .help("A request's deadline, from the time it was due.");
    public static final Key<Integer> CONNECTIONS =
            LOADED.key("load.connections", integer(1, 1_000_000), "1024").help("The most connections open at once.");
    public static final Key<Integer> AGENTS =
            LOADED.key("load.agents", integer(1, 256), "1").help("Drivers that share the load.");
    public static final Key<Long> SEED = LOADED.key("load.seed", ValueTypes.whole(Long.MIN_VALUE, Long.MAX_VALUE), "1")
            .help("Fixes arrivals and drawn values.");
    public static final Key<String> HTTP = LOADED.key("load.http", RequestValueTypes.HTTP_VERSION, "1.1")
            .help("The HTTP version: 1.1 or 2. With gRPC calls it is 2.");
    public static final Key<InputFile> PROTO = LOADED.key("load.proto", GrpcValueTypes.DESCRIPTOR_SET)
            .help("A descriptor set with the types of gRPC calls. Default: the target's, by reflection.");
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
            LOADED.key("load.path", RequestValueTypes.REQUEST_PATH).help("The one path to GET. Default: /.");
    public static final Key<List<Settings>> REQUESTS = LOADED.key(
                    "load.requests",
                    fields(RequestKeys.LOAD).list().where(list -> !list.isEmpty(), "at least one request"))
            .help("A weighted mix of requests, in place of path.");
    public static final Key<List<Settings>> JOURNEYS = LOADED.key(
                    "load.journeys",
                    fields(JourneyKeys.TABLE).list().where(list -> !list.isEmpty(), "at least one journey"))
            .help("A weighted mix of journeys, in place of requests. Each sends its steps in turn, as one user.");
    public static final Key<List<Settings>> SETUP = LOADED.key(
                    "load.setup", fields(RequestKeys.SETUP).list())
            .help(
                    "Requests sent in order before warm-up, such as a login. Their cookies and captures serve every request.");
    public static final Key<Duration> SETUP_EVERY = LOADED.key(
                    "load.setup_every", duration("100ms", "24h").or("none"))
            .help("Repeats the setup this often under load, for a token that expires. Default: never.");
    public static final Key<ValueSource> VALUES = LOADED.key("load.values.*", RequestValueTypes.VALUES)
            .help("What {{name}} is drawn from: a range such as 1..100000, a list, or a file of lines or CSV.");

    static {
        TABLE.names("load.values", RequestValueTypes.VARIABLE);
    }

    private LoadKeys() {}

    private static ParsedValue<K6Script> script(String name, YamlNode node, ParseContext context) {
        String file = context.text(node).strip();
        K6Script script = K6ScriptReader.read(context.resolve(file));
        return ParsedValue.of(script, ParseContext.shown(node, file) + " sha:" + script.checksum(), node);
    }
}
