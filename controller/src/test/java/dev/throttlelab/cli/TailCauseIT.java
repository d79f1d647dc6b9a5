package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The causes of a tail, on real processes under real limits. */
class TailCauseIT {
    @ParameterizedTest
    @CsvSource({"backlog, QUOTA,", "sleep, WAITING, slow", "work, OWN_WORK, slow"})
    void theCauseIsNamed(String plan, TailCause cause, String request, @TempDir Path out) {
        TailSummary tail = measure(plan, out);

        assertThat(tail.cause()).as("%s", tail).isEqualTo(cause);
        assertThat(tail.request()).isEqualTo(request);
    }

    @Test
    void aBusyProcessOnTheSameCpuIsCpuWait(@TempDir Path out) throws IOException {
        Process busy =
                new ProcessBuilder("timeout", "120", "taskset", "-c", "0", "sh", "-c", "while :; do :; done").start();
        try {
            TailSummary tail = measure("busy-cpu", out);

            assertThat(tail.cause()).as("%s", tail).isEqualTo(TailCause.CPU_WAIT);
        } finally {
            busy.destroy();
        }
    }

    private static TailSummary measure(String plan, Path out) {
        Needs.cgroups();
        StringWriter printed = new StringWriter();
        PrintWriter writer = new PrintWriter(printed);
        int exit = Throttlelab.execute(
                writer, writer, "run", "src/test/resources/tail/" + plan + ".yaml", "--runtime=local", "--out=" + out);
        assertThat(exit).as(printed::toString).isZero();
        return RunSummarizer.of(RunFolder.open(out).load()).cells().get(0).tail();
    }
}
