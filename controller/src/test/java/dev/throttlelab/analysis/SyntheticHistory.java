package dev.throttlelab.analysis;

import dev.throttlelab.analysis.history.History;
import dev.throttlelab.analysis.history.HistoryBuilder;
import dev.throttlelab.analysis.history.RunDigest;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/** Made-up nightly digests in which each cell has a p99 and nothing else. */
public final class SyntheticHistory {
    private SyntheticHistory() {}

    /** Takes the p99 of each night and cell. Night 7 is in the folder {@code night-7}, labelled {@code commit=c7}. */
    public static History history(int nights, int cells, ToDoubleBiFunction<Integer, Integer> p99) {
        return HistoryBuilder.of(
                IntStream.range(0, nights)
                        .mapToObj(night -> new HistoryBuilder.Stored(
                                "night-" + night,
                                new RunDigest(
                                        Manifest.FORMAT,
                                        "nightly",
                                        Instant.EPOCH
                                                .plus(Duration.ofDays(night))
                                                .toString(),
                                        Map.of(),
                                        Map.of("commit", "c" + night),
                                        List.of("target.threads"),
                                        IntStream.range(0, cells)
                                                .mapToObj(cell -> cell(cell, p99.applyAsDouble(night, cell)))
                                                .toList(),
                                        List.of()),
                                null))
                        .toList(),
                List.of(),
                0.1);
    }

    public static List<History.Shift> shifts(History history, int cell) {
        return history.cells().get(cell).series().get(0).shifts();
    }

    private static RunDigest.CellDigest cell(int index, double p99) {
        return new RunDigest.CellDigest(
                "threads=" + index,
                Map.of("target.threads", Integer.toString(index)),
                Status.VALID,
                null,
                new RunDigest.LatencyDigest(null, p99, List.of()),
                null,
                null,
                null,
                null);
    }
}
