package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.throttlelab.api.protocol.Endpoint;
import io.netty.util.NetUtil;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.ClientOptionsBase;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** Opens connections to one endpoint. Its name is looked up once, here, so that no event loop waits for DNS. */
final class Connector {
    /** Wide enough that HTTP/2's flow control does not pace a large response. */
    private static final int WINDOW_BYTES = 16 << 20;

    private final Endpoint endpoint;
    private final BiFunction<Context, SocketAddress, Future<Connection>> opener;

    /** The name's addresses, with the one that last accepted a connection first. */
    private volatile List<SocketAddress> addresses;

    private final Supplier<Future<Void>> close;

    /**
     * With {@code resetOnClose}, connections end with a TCP reset. A normal close holds its port for a minute, and a
     * load can close thousands.
     */
    Connector(Vertx vertx, Endpoint endpoint, Duration timeout, boolean resetOnClose) {
        this.endpoint = endpoint;
        Endpoint.Tls tls = endpoint.tls();
        String name = endpoint.name();
        boolean sni = tls != null && NetUtil.createByteArrayFromIpAddressString(name) == null;
        boolean verify = tls != null && !tls.insecure();
        this.addresses =
                resolve(endpoint).stream().map(SocketAddress::inetSocketAddress).toList();
        if (endpoint.http2()) {
            HttpClientAgent client =
                    vertx.createHttpClient(configure(new HttpClientOptions(), tls, timeout, resetOnClose)
                            .setProtocolVersion(HttpVersion.HTTP_2)
                            .setUseAlpn(tls != null)
                            .setHttp2ClearTextUpgrade(false)
                            .setInitialSettings(new Http2Settings()
                                    .setPushEnabled(false)
                                    .setInitialWindowSize(WINDOW_BYTES)
                                    .setMaxHeaderListSize(Connection.MAX_HEAD_BYTES))
                            .setHttp2ConnectionWindowSize(WINDOW_BYTES)
                            .setForceSni(sni)
                            .setVerifyHost(verify));
            HttpConnectOptions address = new HttpConnectOptions().setHost(name).setPort(endpoint.port());
            this.opener = (loop, server) -> client.connect(new HttpConnectOptions(address).setServer(server))
                    .compose(opened -> http2(opened, timeout));
            this.close = client::close;
        } else {
            NetClient client = vertx.createNetClient(configure(new NetClientOptions(), tls, timeout, resetOnClose)
                    .setHostnameVerificationAlgorithm(verify ? "HTTPS" : ""));
            ConnectOptions address = new ConnectOptions()
                    .setHost(name)
                    .setPort(endpoint.port())
                    .setSsl(tls != null)
                    .setSniServerName(sni ? name : null);
            this.opener = (loop, server) -> client.connect(new ConnectOptions(address).setRemoteAddress(server))
                    .map(socket -> new Http1Connection(loop, socket));
            this.close = client::close;
        }
    }

    boolean multiplexes() {
        return endpoint.http2();
    }

    /** Opens a connection. It must be called on the given event loop. */
    Future<Connection> connect(Context loop) {
        return connect(loop, addresses, 0);
    }

    private Future<Connection> connect(Context loop, List<SocketAddress> all, int index) {
        return opener.apply(loop, all.get(index))
                .onSuccess(opened -> addresses = Stream.concat(
                                all.stream().skip(index), all.stream().limit(index))
                        .toList())
                .recover(failure -> index + 1 < all.size()
                                && FailureClassifier.ofConnecting(failure).equals("connect")
                        ? connect(loop, all, index + 1)
                        : Future.failedFuture(failure));
    }

    Future<Void> close() {
        return close.get();
    }

    /** A name's addresses. Of several, as {@code localhost} has, one that accepts a connection comes first. */
    static List<InetSocketAddress> resolve(Endpoint endpoint) {
        try {
            List<InetSocketAddress> all = Stream.of(InetAddress.getAllByName(endpoint.host()))
                    .map(host -> new InetSocketAddress(host, endpoint.port()))
                    .toList();
            Stream<InetSocketAddress> accepting = all.stream()
                    .filter(address -> all.size() > 1 && refusal(address).isEmpty());
            return Stream.concat(accepting.findFirst().stream(), all.stream())
                    .distinct()
                    .toList();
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
            return Optional.of(FailureClassifier.describe(e));
        }
    }

    private static <T extends ClientOptionsBase> T configure(
            T options, Endpoint.@Nullable Tls tls, Duration timeout, boolean resetOnClose) {
        options.setConnectTimeout((int) Math.max(1, timeout.toMillis()));
        if (resetOnClose) {
            options.setSoLinger(0);
        }
        if (tls != null) {
            options.setSsl(true)
                    .setTrustAll(tls.insecure())
                    .setSslHandshakeTimeout(options.getConnectTimeout())
                    .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
            if (tls.caPem() != null && !tls.insecure()) {
                options.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(tls.caPem())));
            }
            if (tls.client() != null) {
                options.setKeyCertOptions(keyOptions(tls.client()));
            }
        }
        return options;
    }

    /** Built here, since Vert.x's own PEM reader takes no Ed25519 key. */
    private static KeyCertOptions keyOptions(Endpoint.ClientCertificate client) {
        try {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(
                            new ByteArrayInputStream(client.chainPem().getBytes(US_ASCII)))
                    .toArray(Certificate[]::new);
            PrivateKey key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(client.key())));
            // Unlike PKCS #12, this kind of store spends no time on deriving a key from its password.
            KeyStore store = KeyStore.getInstance("JKS");
            char[] password = {};
            store.load(null, password);
            store.setKeyEntry("client", key, password, chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, password);
            return KeyCertOptions.wrap(keys);
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("the driver cannot use the client certificate: " + e.getMessage(), e);
        }
    }

    /** A connection that falls back from HTTP/2 would measure the wrong thing, so it fails. */
    private static Future<Connection> http2(HttpClientConnection connection, Duration timeout) {
        if (connection.protocolVersion() == HttpVersion.HTTP_2) {
            return Future.succeededFuture(new Http2Connection(connection, timeout));
        }
        return connection
                .close()
                .transform(closed -> Future.failedFuture(new ProtocolException("the server does not offer HTTP/2")));
    }
}
