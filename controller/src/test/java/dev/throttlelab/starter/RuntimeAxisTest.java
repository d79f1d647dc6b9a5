package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.parse.units.ShellWords;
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
                "eclipse-temurin:21 | '' | '' | JAVA_TOOL_OPTIONS | '' | -XX:ActiveProcessorCount=2",
                "a | '' | JAVA_TOOL_OPTIONS=-Xmx1g | JAVA_TOOL_OPTIONS | -Xmx1g | -Xmx1g -XX:ActiveProcessorCount=2",
                "a | '' | JAVA_OPTS=-XX:ActiveProcessorCount=8 -Xmx1g | JAVA_OPTS | -XX:ActiveProcessorCount=8 -Xmx1g | -XX:ActiveProcessorCount=1 -Xmx1g",
                "a | java -XX:ActiveProcessorCount=8 -jar a.jar | '' | JAVA_TOOL_OPTIONS | -XX:ActiveProcessorCount=8 | -XX:ActiveProcessorCount=1",
                "golang:1.24 | '' | '' | GOMAXPROCS | '' | 1",
                "a | '' | GOMAXPROCS=1 | GOMAXPROCS | 1 | 2",
                "a | npm start | '' | UV_THREADPOOL_SIZE | 4 | 1",
                "a | gunicorn app:app | WEB_CONCURRENCY=3 | WEB_CONCURRENCY | 3 | 1",
                "a | gunicorn -w 4 app:app | GUNICORN_CMD_ARGS=--preload | GUNICORN_CMD_ARGS | --preload --workers=4 | --preload --workers=1",
                "a | sh -c 'exec gunicorn --workers ${N:-5} app:app' | '' | N | 5 | 1",
                "nginx-php-fpm | '' | PM_MAX_CHILDREN=6 | PM_MAX_CHILDREN | 6 | 12"
            })
    void theAxisStartsFromTodaysValueAndNothingOutranksIt(
            String image, String command, String setting, String variable, String today, String other) {
        StarterPlan plan = ofImage(image, command, setting);
        assertThat(axis(plan, "target.env." + variable)).containsExactly(today, other);
        assertThat(target(plan).command()).noneMatch(word -> word.matches("-w|4|-XX:.*"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a | sh -c 'gunicorn -w 4 app:app' | A script sets --workers",
                "golang | sh -c 'GOMAXPROCS=4 ./api' | overwrites GOMAXPROCS",
                "nginx-php-fpm | '' | pm.max_children = ${MAX_CHILDREN}",
                "prom/node-exporter | --role node --lang java | # env:"
            })
    void noAxisIsWrittenThatWouldChangeNothing(String image, String command, String comment) {
        StarterPlan plan = ofImage(image, command, "");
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
                name -> new ImageConfig(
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
        StarterPlan plan = StarterPlan.ofImage(
                "api",
                name -> new ImageConfig(
                        List.of(80), List.of("gunicorn", "--workers=3"), List.of("app:app"), Map.of(), "/", path -> ""),
                here());
        assertThat(target(plan).entrypoint()).containsExactly("gunicorn");
        assertThat(target(plan).command()).containsExactly("app:app");
        assertThat(axis(plan, "target.env.GUNICORN_CMD_ARGS")).containsExactly("--workers=3", "--workers=1");
    }

    @Test
    void optionsThatACommandInheritsAreReferredToAndNotCopied() {
        environment.put("JAVA_TOOL_OPTIONS", "-Dkey=hunter-two");
        StarterPlan plan = StarterPlan.ofCommand(List.of("java -jar a.jar"), here());
        assertThat(plan.todo()).isEmpty();
        assertThat(plan.text())
                .contains("'${JAVA_TOOL_OPTIONS} -XX:ActiveProcessorCount=2'")
                .doesNotContain("hunter");
    }

    private StarterPlan ofImage(String image, String command, String setting) {
        String[] pair = setting.split("=", 2);
        Map<String, String> env = setting.isEmpty() ? Map.of() : Map.of(pair[0], pair[1]);
        return StarterPlan.ofImage(
                image,
                name -> new ImageConfig(List.of(80), List.of(), ShellWords.split(command), env, "/", path -> ""),
                here());
    }
}
