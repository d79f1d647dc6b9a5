package dev.throttlelab.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.store.result.Json;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** One replica's stack samples as two files: the samples with their times, and folded stacks for other tools. */
public final class StoredStacks {
    /** For both files together. */
    static final int MAX_BYTES = 4_000_000;

    private static final String SAMPLES = ".json.gz";
    private static final String FOLDED = ".folded.gz";

    private StoredStacks() {}

    /** The files of a service's replica or piece, by name. Half of the samples are left out until they fit. */
    public static Map<String, byte[]> files(String service, int position, StackSamples all) {
        String stem = stem(service, position);
        for (StackSamples kept = all; ; kept = kept.halved()) {
            byte[] samples = JsonLines.compress(kept);
            byte[] folded = folded(kept);
            if (samples.length + folded.length <= MAX_BYTES || kept.timesMicros().length == 0) {
                return Map.of(stem + SAMPLES, samples, stem + FOLDED, folded);
            }
        }
    }

    /** Empty if there are none. */
    static Optional<StackSamples> read(String service, int position, Map<String, byte[]> attachments)
            throws IOException {
        byte[] stored = attachments.get(stem(service, position) + SAMPLES);
        return stored == null
                ? Optional.empty()
                : Optional.of(Json.MAPPER.readValue(JsonLines.open(stored), StackSamples.class));
    }

    private static String stem(String service, int position) {
        return "stacks." + TrialEvidence.nameOf(service, position);
    }

    /** A line's number is microseconds of CPU time, so that files add up however each was thinned. */
    private static byte[] folded(StackSamples samples) {
        long[] counts = new long[samples.stacks().size()];
        IntStream.of(samples.stackOfSample()).forEach(stack -> counts[stack]++);
        List<String> frames = samples.frames().stream().map(StoredStacks::frame).toList();
        // Neighbours then share their outer frames, which is what gzip saves on.
        List<Integer> order = IntStream.range(0, counts.length)
                .filter(stack -> counts[stack] > 0)
                .boxed()
                .sorted(Comparator.comparing(
                        stack -> samples.stacks().get(stack).frames(), Arrays::compare))
                .toList();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Writer out = new BufferedWriter(new OutputStreamWriter(new GZIPOutputStream(bytes), UTF_8))) {
            for (int position : order) {
                StackSamples.Stack stack = samples.stacks().get(position);
                out.append(frame(stack.process())).append(';').append(frame(stack.thread()));
                for (int frame : stack.frames()) {
                    out.append(';').append(frames.get(frame));
                }
                out.append(" " + counts[position] * samples.intervalNanos() / 1000 + "\n");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * The format has no escapes. Spaces may stay, but not before a last word that is a number, which tools take for a second
     * count, and a line that starts with {@code #} is a comment to some.
     */
    private static String frame(String name) {
        String safe = name.replace(';', ':').replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]|^[# ]| (?=[0-9.]*$)", "_");
        return safe.isEmpty() ? StackSamples.UNKNOWN : safe;
    }
}
