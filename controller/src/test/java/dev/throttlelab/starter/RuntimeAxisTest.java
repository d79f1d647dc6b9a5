package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.runtime.ImageConfig;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuntimeAxisTest extends StarterFixture {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "image: 'eclipse-temurin:21', cpus: 2 | JAVA_TOOL_OPTIONS | '' | -XX:ActiveProcessorCount=4",
                "image: a, environment: {JAVA_TOOL_OPTIONS: -Xmx1g} | JAVA_TOOL_OPTIONS | -Xmx1g | -Xmx1g -XX:ActiveProcessorCount=2",
                "image: a, environment: {JAVA_OPTS: -XX:ActiveProcessorCount=8 -Xmx1g} | JAVA_OPTS | -XX:ActiveProcessorCount=8 -Xmx1g | -XX:ActiveProcessorCount=1 -Xmx1g",
                "image: a, command: java -XX:ActiveProcessorCount=8 -jar a.jar | JAVA_TOOL_OPTIONS | -XX:ActiveProcessorCount=8 | -XX:ActiveProcessorCount=1",
                "image: 'golang:1.24', cpus: 1.5 | GOMAXPROCS | '' | 2",
                "image: a, environment: {GOMAXPROCS: 1} | GOMAXPROCS | 1 | 2",
                "image: a, command: npm start | UV_THREADPOOL_SIZE | 4 | 1",
                "image: a, command: gunicorn app:app, environment: {WEB_CONCURRENCY: 3} | WEB_CONCURRENCY | 3 | 1",
                "image: a, command: gunicorn -w 4 app:app, environment: {GUNICORN_CMD_ARGS: --preload} | GUNICORN_CMD_ARGS | --preload --workers=4 | --preload --workers=1",
                "image: a, command: [sh, -c, 'exec gunicorn --workers $${N:-5} app:app'] | N | 5 | 1",
                "image: 'php:8.3-fpm-alpine', environment: {PM_MAX_CHILDREN: 6} | PM_MAX_CHILDREN | 6 | 12"
            })
    void theAxisStartsFromTodaysValueAndNothingOutranksIt(String service, String variable, String today, String other) {
        StarterPlan plan = init(null, "services: {api: {" + service + "}}");
        assertThat(axis(plan, "target.env." + variable)).containsExactly(today, other);
        assertThat(target(plan).command()).noneMatch(word -> word.matches("-w|4|-XX:.*"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "image: a, command: [sh, -c, 'gunicorn -w 4 app:app'] | A script sets --workers",
                "image: golang, command: [sh, -c, 'GOMAXPROCS=4 ./api'] | overwrites GOMAXPROCS",
                "image: 'php:8-fpm', expose: [9000] | pm.max_children = ${MAX_CHILDREN}",
                "image: prom/node-exporter, command: --role node --lang java | # env:"
            })
    void noAxisIsWrittenThatWouldChangeNothing(String service, String comment) {
        StarterPlan plan = init(null, "services: {api: {" + service + "}}");
        assertThat(env(plan)).isEmpty();
        assertThat(comments(plan)).contains(comment);
    }

    @Test
    void anImageIsJudgedByTheProgramThatItStartsAndKeepsItsOptions() {
        Map<String, String> files = Map.of(
                "/app/start",
                "#!/bin/sh\n# node is not used\nexec $JRE/bin/java -jar a.jar",
                "/bin/server",
                "\177ELF\4\0\0\0Go\0\0");
        Function<String, StarterPlan> starting = program -> StarterPlan.ofImage(
                "api",
                new ImageConfig(
                        List.of(80),
                        List.of(),
                        List.of(program),
                        Map.of("PATH", "/usr/bin:/bin", "JAVA_TOOL_OPTIONS", "-Xss1m"),
                        "/app",
                        path -> files.getOrDefault(path, "")),
                here());
        assertThat(axis(starting.apply("./start"), "target.env.JAVA_TOOL_OPTIONS"))
                .containsExactly("-Xss1m", "-Xss1m -XX:ActiveProcessorCount=2");
        assertThat(env(starting.apply("server"))).containsOnlyKeys("GOMAXPROCS");
    }

    @Test
    void anOptionInTheImagesOwnCommandIsMovedToo() {
        images.put(
                "api",
                new ImageConfig(
                        List.of(80),
                        List.of("gunicorn", "--workers=3"),
                        List.of("app:app"),
                        Map.of(),
                        "/",
                        path -> ""));
        StarterPlan plan = init(null, "services: {api: {image: api}}");
        assertThat(target(plan).entrypoint()).containsExactly("gunicorn");
        assertThat(target(plan).command()).containsExactly("app:app");
        assertThat(axis(plan, "target.env.GUNICORN_CMD_ARGS")).containsExactly("--workers=3", "--workers=1");
    }
}
