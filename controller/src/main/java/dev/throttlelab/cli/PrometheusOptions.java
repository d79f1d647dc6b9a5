package dev.throttlelab.cli;

import dev.throttlelab.analysis.Suspects;
import dev.throttlelab.input.TextFiles;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.watch.prometheus.PrometheusApi;
import dev.throttlelab.watch.prometheus.SuspectFinder;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a watch that reads Prometheus in place of the kernel. */
final class PrometheusOptions {
    @Option(
            names = "--prometheus",
            paramLabel = "URL",
            description = "Lists the suspects from the cAdvisor counters that this server has.")
    @Nullable
    String url;

    @Option(names = "--since", paramLabel = "TIME", description = "How far back to read Prometheus; 7d by default.")
    private String since = "7d";

    @Option(names = "--token-file", paramLabel = "FILE", description = "Holds a bearer token for Prometheus.")
    private @Nullable Path tokenFile;

    Suspects suspects(String server, @Nullable String namespace) {
        Duration length = WatchCommand.read("--since", since, Units::duration);
        if (length.toSeconds() < 10 || length.toDays() > 400) {
            throw new BadPlanException("--since takes a time from 10s to 400d");
        }
        Instant now = Instant.now();
        return SuspectFinder.find(
                new PrometheusApi(server, tokenFile == null ? null : token(tokenFile)),
                namespace,
                now.minus(length),
                now);
    }

    private static String token(Path file) {
        try (Reader text = TextFiles.reader(Files.newInputStream(file))) {
            return IOUtils.toString(text).strip();
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
    }
}
