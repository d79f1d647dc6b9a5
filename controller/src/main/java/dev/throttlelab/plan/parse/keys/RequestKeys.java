package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import java.time.Duration;
import java.util.List;

/** The keys of a request: an entry of {@code load.requests} or {@code load.setup}, or a step of a journey. */
public final class RequestKeys {
    public static final KeyTable LOAD = new KeyTable();
    public static final KeyTable SETUP = new KeyTable();
    public static final KeyTable STEP = new KeyTable();

    public static final Key<String> NAME =
            LOAD.scope().key("name", TEXT).help("Names its figures. Default: its method and path.");
    public static final Key<String> METHOD =
            LOAD.scope().key("method", RequestValueTypes.METHOD, "GET").help("The HTTP method.");
    public static final Key<String> PATH = LOAD.scope()
            .key("path", RequestValueTypes.REQUEST_PATH, "/")
            .help("The path and query. It may begin with a {{name}} that holds a whole path or URL.");
    public static final Key<String> GRPC = LOAD.scope()
            .key("grpc", GrpcValueTypes.METHOD)
            .help("Makes it a gRPC call to package.Service/Method, with body as its message in JSON.");
    public static final Key<SecretText> HEADERS =
            LOAD.scope().key("headers.*", RequestValueTypes.HEADER_VALUE).help("A header to send.");
    public static final Key<RequestBody> BODY = LOAD.scope()
            .key("body", RequestBody.WRITTEN)
            .help("Text, or a map or list to send as JSON. Under a form's Content-Type, a map is sent as a form.");
    public static final Key<RequestBody> BODY_FILE =
            LOAD.scope().key("body_file", RequestBody.FROM_FILE).help("A file to send as the body.");
    public static final Key<List<Integer>> EXPECT = LOAD.scope()
            .key("expect", GrpcValueTypes.STATUS.list())
            .help("The statuses that count as success, such as 404 or NOT_FOUND. Default: 2xx, 304 and OK.");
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
        LOAD.names("headers", RequestValueTypes.HEADER_NAME);
        LOAD.names("check.json", RequestValueTypes.POINTER);
        LOAD.names("check.header", matching(RequestValueTypes.TOKEN, "a header's name, such as Content-Type"));
        // Every request takes all the keys above, and its kind decides on those below.
        SETUP.addAll(LOAD);
    }

    public static final Key<Double> WEIGHT = LOAD.scope()
            .key("weight", ValueTypes.DECIMAL.where(weight -> weight > 0, "a number above 0"), "1")
            .help("Its share of the mix.");
    public static final Key<Capture> CAPTURE = SETUP.scope()
            .key("capture.*", CaptureParser.TYPE)
            .help("Fills a variable from the response: a JSON pointer, a header's name, or {pattern: 'id=(.+?);'}.");

    static {
        SETUP.names("capture", RequestValueTypes.VARIABLE);
        STEP.addAll(SETUP);
    }

    public static final Key<Duration> THINK =
            STEP.scope().key("think", duration("0", "1h")).help("Makes this step a pause between two requests.");

    static {
        for (String key : List.of("capture", "think", "steps")) {
            LOAD.advise(
                    key,
                    "these requests are independent of each other; to send one after another, write them as the steps of load.journeys");
        }
        STEP.advise("weight", "a journey sends each of its steps once; give the journey the weight");
    }

    private RequestKeys() {}
}
