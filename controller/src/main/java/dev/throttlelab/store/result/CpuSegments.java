package dev.throttlelab.store.result;

import java.util.List;

/**
 * A window cut into short consecutive segments, each with the CPU time that all replicas used in it and the requests
 * that they served. The cost of each named request is estimated from these. Series are {@link PackedInts}.
 *
 * @param served for each name, its requests in each segment, in units of 1/{@link #PARTS}: a request that spans a cut
 *     is divided between the segments
 */
public record CpuSegments(String lengthMicros, String usageMicros, List<Served> served) {
    public static final int PARTS = 100;

    /** The requests of one name. */
    public record Served(String name, String parts) {}
}
