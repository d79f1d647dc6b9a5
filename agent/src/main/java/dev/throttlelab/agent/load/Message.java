package dev.throttlelab.agent.load;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.HostAndPort;
import org.jspecify.annotations.Nullable;

/** One request, ready to send. */
record Message(
        RequestOptions head,
        @Nullable HostAndPort authority,
        @Nullable Buffer body) {
    /** Writes it; the future is the response's head. */
    Future<HttpClientResponse> write(HttpClientRequest request) {
        if (authority != null) {
            request.authority(authority);
        }
        return body == null ? request.send() : request.send(body);
    }
}
