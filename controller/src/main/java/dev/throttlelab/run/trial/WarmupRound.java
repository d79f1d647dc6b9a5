package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.analysis.trial.Warmth;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.ProbeResult;
import java.util.List;

/**
 * What one round of {@code warmup: auto} took.
 *
 * @param elapsedNanos from the end of the round before
 * @param failures with the requests that timed out, sent or not
 * @param medianMs of the successes; 0 without any
 * @param costNanos the CPU time of all services; where that cannot be read, the successes times their median latency
 * @param compilingNanos the time in which compiler threads ran, or at the plan's rate waited to run
 * @param waitingNanos the time in which threads were ready to run and had no CPU; 0 if that cannot be read
 * @param memoryShare the largest part of its memory limit that a replica has used so far; 0 without a limit
 */
record WarmupRound(
        long elapsedNanos,
        long successes,
        long failures,
        double medianMs,
        long costNanos,
        long compilingNanos,
        long waitingNanos,
        double memoryShare) {
    /** A {@code fast} round fills the CPUs on purpose, so the compilers' waiting in it says nothing about their work. */
    static WarmupRound of(long elapsedNanos, boolean fast, List<LoadReport> drivers, List<ProbeResult> probes) {
        List<LoadReport.Request> requests =
                drivers.stream().flatMap(driver -> driver.requests().stream()).toList();
        Latencies ok = Latencies.decode(
                requests.stream().map(LoadReport.Request::okLatency).toList(), 0, 0);
        double medianMs = ok.count() == 0 ? 0 : ok.percentileMs(50);
        return new WarmupRound(
                elapsedNanos,
                ok.count(),
                sumOf(
                        requests,
                        each -> sumOf(each.failures().values(), Long::longValue) + each.timedOut() + each.dropped()),
                medianMs,
                probes.isEmpty() ? (long) (ok.count() * medianMs * 1e6) : sumOf(probes, ProbeResult::neededNanos),
                fast ? Warmth.compilersCpuNanos(probes) : Warmth.compilingNanos(probes),
                sumOf(probes, ProbeResult::threadsWaitNanos),
                probes.stream().mapToDouble(WarmupRound::memoryShare).max().orElse(0));
    }

    /** Not a number, or infinite, without successes. */
    static double costMs(List<WarmupRound> rounds) {
        return sumOf(rounds, WarmupRound::costNanos) / 1e6 / sumOf(rounds, WarmupRound::successes);
    }

    long requests() {
        return successes + failures;
    }

    double failedShare() {
        return (double) failures / Math.max(1, requests());
    }

    private static double memoryShare(ProbeResult probe) {
        Long peak = probe.peakMemoryBytes();
        Long limit = probe.limits().memoryBytes();
        return peak == null || limit == null ? 0 : (double) peak / limit;
    }
}
