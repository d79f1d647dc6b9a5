package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import java.util.List;

/** The keys of a request: an entry of {@code load.requests} or {@code load.setup}, or a step of a journey. */
public final class RequestKeys {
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

    private RequestKeys() {}
}
