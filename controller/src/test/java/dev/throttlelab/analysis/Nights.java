package dev.throttlelab.analysis;

import dev.throttlelab.result.Manifest;
import dev.throttlelab.result.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/** Made-up nightly digests in which each cell has a p99 and nothing else. */
final class Nights {
    private Nights() {}

    /** Takes the p99 of each night and cell. Night 7 is in the folder {@code night-7}, labelled {@code commit=c7}. */
    static History history(int nights, int cells, ToDoubleBiFunction<Integer, Integer> p99) {
        return Histories.of(
                IntStream.range(0, nights)
                        .mapToObj(night -> new Histories.Stored(
                                "night-" + night,
                                new Digest(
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
                                        List.of())))
                        .toList(),
                List.of());
    }

    static List<History.Shift> shifts(History history, int cell) {
        return history.cells().get(cell).series().get(0).shifts();
    }

    private static Digest.CellDigest cell(int index, double p99) {
        return new Digest.CellDigest(
                "threads=" + index,
                Map.of("target.threads", Integer.toString(index)),
                Status.VALID,
                null,
                new Digest.Tail(p99, List.of()),
                null,
                null);
    }
}
