package dev.throttlelab.api.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** The JSON of control calls, and what an agent finds in its environment. */
public final class Protocol {
    /** The variable with the run's token, which every control call carries in {@link #TOKEN_HEADER}. */
    public static final String TOKEN_VARIABLE = "THROTTLELAB_TOKEN";

    public static final String TOKEN_HEADER = "X-Throttlelab-Token";

    /** Names a call, so that one which is sent again is carried out only once. */
    public static final String CALL_HEADER = "X-Throttlelab-Call";

    /** The variable with the {@code host:port} of a control agent; a built-in target or lab ends when that agent does. */
    public static final String WATCHDOG_VARIABLE = "THROTTLELAB_LIFELINE";

    /** The value of {@link #WATCHDOG_VARIABLE} for a child of the controller, which watches its standard input. */
    public static final String PARENT = "parent";

    /** What precedes the port on the line that an agent prints when it is ready. */
    public static final String LISTENING = "listening ";
    /** A control agent ends after this long without a call. */
    public static final Duration LEASE = Duration.ofSeconds(40);

    /** From this many requests per second, a driver needs the optimising compiler, and its warm-up waits for that. */
    public static final double HEAVY_RATE = 5000;

    /** A driver takes an event loop for each so many requests a second: well under what one can do, so sends stay on time. */
    public static final double RATE_PER_LOOP = 20_000;
    /** The status of a call that failed, with the cause as its body. */
    public static final int FAILED = 422;

    /** Jackson's own limit on a string is below the Base64 of the largest file that a plan may name. */
    public static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(40 << 20).build())
            .build());

    private Protocol() {}

    public static String write(Object value) {
        return new String(encode(value), UTF_8);
    }

    public static byte[] encode(Object value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "cannot encode a " + value.getClass().getSimpleName(), e);
        }
    }

    public static <T> T read(String json, Class<T> type) {
        return read(new ByteArrayInputStream(json.getBytes(UTF_8)), type);
    }

    /** Decodes a message. The error quotes none of it, since it may hold secrets. */
    public static <T> T read(InputStream json, Class<T> type) {
        try {
            return JSON.readValue(json, type);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "not a " + type.getSimpleName() + "; do the agent and the controller come from one build?", e);
        }
    }
}
