package dev.throttlelab.demand;

import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Recording;
import java.util.Arrays;

/** The opening part of a {@link Recording}, decoded. Requests are in the order in which they fell due. */
public final class RecordedTrace {
    public final Recording recording;
    public final long nanos;
    public final long[] dueNanos;
    public final long[] latencyNanos;
    public final long[] frozenNanos;
    public final int[] kinds;
    public final int[] usageMicros;

    public RecordedTrace(Recording recording, long maxRequests) {
        this.recording = recording;
        long[] allDue = nanos(recording.gapMicros());
        Arrays.parallelPrefix(allDue, Long::sum);
        int count = (int) Math.min(allDue.length, maxRequests);
        boolean whole = count == allDue.length;
        nanos = whole ? recording.nanos() : allDue[count] + 1;
        dueNanos = Arrays.copyOf(allDue, count);
        latencyNanos = Arrays.copyOf(nanos(recording.latencyMicros()), count);
        frozenNanos = Arrays.copyOf(nanos(recording.frozenMicros()), count);
        kinds = Arrays.copyOf(PackedInts.decode(recording.kinds()), count);
        int[] usage = PackedInts.decode(recording.usageMicros());
        usageMicros = whole ? usage : Arrays.copyOf(usage, (int) (nanos / recording.binNanos()) + 1);
    }

    private static long[] nanos(String micros) {
        return Arrays.stream(PackedInts.decode(micros))
                .mapToLong(value -> 1000L * Math.abs(value))
                .toArray();
    }
}
