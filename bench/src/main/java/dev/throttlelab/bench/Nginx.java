package dev.throttlelab.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One nginx process on loopback that answers from memory. */
final class Nginx implements AutoCloseable {
    final int port = freePort();
    final int http2Port = freePort();
    final int tlsPort = freePort();

    /** Answers the steps of {@link SharedWork#journey}, if they have its cookie and its token. */
    final int shopPort = freePort();

    private final Process process;

    Nginx(Programs programs) throws IOException, InterruptedException {
        programs.run(
                List.of("env", "-C", programs.folder.toString()),
                "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
                        .split(" ", -1));
        String temporary = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map(kind -> kind + "_temp_path " + kind + ";")
                .collect(Collectors.joining(" "));
        String configuration = programs.write(
                "nginx.conf", """
                daemon off; master_process off; pid nginx.pid; error_log stderr;
                events { worker_connections 4096; }
                http {
                  access_log off; keepalive_requests 1000000000; %s
                  http2_max_concurrent_streams %s;
                  ssl_certificate cert.pem; ssl_certificate_key key.pem; ssl_protocols TLSv1.3;
                  server {
                    listen 127.0.0.1:%s backlog=4096; listen 127.0.0.1:%s http2; listen 127.0.0.1:%s ssl http2;
                    return 200 ok;
                  }
                  server {
                    listen 127.0.0.1:%s; default_type application/json;
                    location = /login { add_header Set-Cookie "session=s1; Path=/; HttpOnly"; return 200 '{"token":"t1"}'; }
                    location = /items { return 201 '{"id":7}'; }
                    location = /items/7 {
                      if ($cookie_session != s1) { return 401; }
                      if ($http_authorization != "Bearer t1") { return 401; }
                      return 200 '{"id":7,"state":"open"}';
                    }
                  }
                }
                """.formatted(temporary, Generator.STREAMS, port, http2Port, tlsPort, shopPort));
        process = new ProcessBuilder(
                        "taskset",
                        "-c",
                        Programs.SERVERS_CPU,
                        "nginx",
                        "-p",
                        programs.folder.toString(),
                        "-e",
                        "stderr",
                        "-c",
                        configuration)
                .inheritIO()
                .start();
        while (!Files.exists(programs.folder.resolve("nginx.pid"))) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException("nginx did not start");
            }
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    /** Stops or continues the process, and returns when that took effect. */
    long signal(String name) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new IllegalStateException("nginx is gone");
        }
        return System.nanoTime();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
