package dev.throttlelab.agent.load;

import dev.throttlelab.agent.wire.Endpoint;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Opens connections to one endpoint. Its name is looked up once, here, so that no event loop waits for DNS. */
final class Dialer {
    private static final int MAX_HEAD_BYTES = 1 << 20;

    private final Endpoint endpoint;
    private final HttpClientAgent client;
    private final HttpConnectOptions address;

    Dialer(Vertx vertx, Endpoint endpoint, Duration timeout) {
        this.endpoint = endpoint;
        Endpoint.Tls tls = endpoint.tls();
        HttpClientOptions options = new HttpClientOptions()
                .setConnectTimeout((int) Math.max(1, timeout.toMillis()))
                .setMaxHeaderSize(MAX_HEAD_BYTES)
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setMaxChunkSize(1 << 16);
        if (endpoint.http2()) {
            options.setProtocolVersion(HttpVersion.HTTP_2)
                    .setUseAlpn(tls != null)
                    .setHttp2ClearTextUpgrade(false);
        }
        if (tls != null) {
            options.setSsl(true).setForceSni(true).setTrustAll(tls.insecure()).setVerifyHost(!tls.insecure());
            options.setSslHandshakeTimeout(options.getConnectTimeout())
                    .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
            if (tls.caPem() != null && !tls.insecure()) {
                options.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(tls.caPem())));
            }
        }
        this.address = new HttpConnectOptions()
                .setHost(tls == null ? endpoint.host() : tls.serverName())
                .setPort(endpoint.port())
                .setServer(SocketAddress.inetSocketAddress(resolve(endpoint)));
        this.client = vertx.createHttpClient(options);
    }

    boolean multiplexes() {
        return endpoint.http2();
    }

    /** A new connection on the calling event loop. One that falls back from HTTP/2 would measure the wrong thing, so it fails. */
    Future<HttpClientConnection> dial() {
        return client.connect(address).compose(connection -> {
            if (endpoint.http2() && connection.protocolVersion() != HttpVersion.HTTP_2) {
                return connection
                        .close()
                        .transform(closed -> Future.failedFuture(
                                new java.net.ProtocolException("the server does not offer HTTP/2")));
            }
            return Future.succeededFuture(connection);
        });
    }

    Future<Void> close() {
        return client.close();
    }

    /** Of several addresses, as {@code localhost} often has, the first that accepts a connection. */
    static InetSocketAddress resolve(Endpoint endpoint) {
        try {
            List<InetSocketAddress> all = Stream.of(InetAddress.getAllByName(endpoint.host()))
                    .map(host -> new InetSocketAddress(host, endpoint.port()))
                    .toList();
            return all.size() == 1
                    ? all.get(0)
                    : all.stream()
                            .filter(one -> refusal(one).isEmpty())
                            .findFirst()
                            .orElse(all.get(0));
        } catch (UnknownHostException e) {
            throw new IllegalStateException("the host name " + endpoint.host() + " does not resolve", e);
        }
    }

    /** Why a plain TCP connection cannot be made, if it cannot. */
    static Optional<String> refusal(InetSocketAddress address) {
        try (Socket socket = new Socket()) {
            socket.connect(address, 1000);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(Failures.describe(e));
        }
    }
}
