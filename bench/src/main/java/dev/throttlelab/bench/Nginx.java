package dev.throttlelab.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One nginx process on loopback that answers from memory. */
final class Nginx implements AutoCloseable {
    final int port;
    private final Process process;

    Nginx(Programs programs) throws IOException, InterruptedException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String temporary = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map(kind -> kind + "_temp_path " + kind + ";")
                .collect(Collectors.joining(" "));
        String configuration = programs.write("nginx.conf", """
                daemon off; master_process off; pid nginx.pid; error_log stderr;
                events { worker_connections 4096; }
                http {
                  access_log off; keepalive_requests 1000000000; %s
                  server { listen 127.0.0.1:%s backlog=4096; return 200 ok; }
                }
                """.formatted(temporary, port));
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
