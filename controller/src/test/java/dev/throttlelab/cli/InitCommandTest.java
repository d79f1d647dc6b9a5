package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitCommandTest {
    @TempDir
    Path folder;

    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @ValueSource(
            strings = {"", "python3 svc.py", "./server", "--,python3,svc.py,--fast", "serve --config settings.yaml"})
    void thePlanPassesCheckAndWarmsUpByItself(String arguments) {
        String plan = folder.resolve("plan.yaml").toString();
        assertThat(throttlelab(("init,--out," + plan + "," + arguments)
                        .replaceFirst(",$", "")
                        .split(",", -1)))
                .as("%s", err)
                .isZero();
        assertThat(throttlelab("check", plan)).as("%s", err).isZero();
        assertThat(Path.of(plan)).content().contains("  warmup: auto ");
    }

    @ParameterizedTest
    @CsvSource({
        "missing.yaml, there is no file missing.yaml",
        "./, is a folder",
        "--service=api, name that file too",
        "postgres:16, does not answer HTTP",
        "php:8-fpm, does not answer HTTP",
        "redis-server --port 7000, does not answer HTTP",
        "curl -s http://localhost:8080/, sends requests"
    })
    void whatCannotTakeTheLoadIsRefused(String argument, String message) {
        assertThat(throttlelab("init", "--out", "-", argument)).isEqualTo(ExitCode.REFUSED);
        assertThat(err.toString()).contains(message);
    }

    private int throttlelab(String... arguments) {
        return Throttlelab.execute(new PrintWriter(new StringWriter()), new PrintWriter(err), arguments);
    }
}
