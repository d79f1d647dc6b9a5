package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.evidence.ReplicaSamples;
import dev.throttlelab.evidence.TrialEvidence;
import dev.throttlelab.plan.Service;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The causes of a tail, on real processes under real limits. Each stored result must follow from its evidence alone. */
class TailCauseIT {
    @ParameterizedTest
    @CsvSource({"backlog, QUOTA,", "sleep, WAITING, slow", "work, OWN_WORK, slow"})
    void theCauseIsNamed(String plan, TailCause cause, String request, @TempDir Path out) throws IOException {
        TailSummary tail = measure(plan, out);

        assertThat(tail.cause()).as("%s", tail).isEqualTo(cause);
        assertThat(tail.request()).isEqualTo(request);
    }

    @Test
    @Tag("long")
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

    private static TailSummary measure(String plan, Path out) throws IOException {
        Needs.cgroups();
        StringWriter printed = new StringWriter();
        PrintWriter writer = new PrintWriter(printed);
        int exit = Throttlelab.execute(
                writer, writer, "run", "src/test/resources/tail/" + plan + ".yaml", "--runtime=local", "--out=" + out);
        assertThat(exit).as(printed::toString).isZero();
        RunFolder folder = RunFolder.open(out);
        for (Trial trial : folder.load().trials()) {
            assertFollowsFromEvidence(trial, TrialEvidence.read(folder.attachments(trial), List.of(Service.TARGET)));
        }
        return RunSummarizer.of(folder.load()).cells().get(0).tail();
    }

    private static void assertFollowsFromEvidence(Trial trial, TrialEvidence evidence) {
        ServiceResult stored = trial.measured().services().get(0);
        assertThat(evidence.tail(Service.TARGET)).isEqualTo(stored.tail());
        assertThat(evidence.segments(Service.TARGET)).isNotNull().isEqualTo(stored.segments());
        assertThat(evidence.recording(Service.TARGET)).isEqualTo(stored.recording());
        ProbeResult probe = stored.replicas().get(0).probe();
        ReplicaSamples samples = evidence.replicas(Service.TARGET).get(0);
        assertThat(samples.frozen()).isEqualTo(probe.frozen());
        assertThat(samples.seconds()).isEqualTo(probe.seconds());
        assertThat(samples.counters()).isEqualTo(probe.window());
        assertThat(samples.drainUsageNanos()).isEqualTo(probe.drainUsageNanos());
    }
}
