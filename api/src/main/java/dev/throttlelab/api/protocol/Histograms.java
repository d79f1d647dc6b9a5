package dev.throttlelab.api.protocol;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** Histograms of microseconds to three digits, and their text: HdrHistogram's compressed encoding in Base64. */
public final class Histograms {
    private static final int DIGITS = 3;

    private Histograms() {}

    /** An empty histogram that grows as needed. */
    public static Histogram empty() {
        return new Histogram(DIGITS);
    }

    /** An empty histogram that never allocates while it records values up to {@code maxMicros}. */
    public static Histogram upTo(long maxMicros) {
        Histogram histogram = new Histogram(Math.max(2, maxMicros), DIGITS);
        histogram.setAutoResize(true);
        return histogram;
    }

    public static String encode(Histogram histogram) {
        ByteBuffer buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(buffer);
        return Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length));
    }

    public static Histogram decode(String text) {
        try {
            Histogram histogram = Histogram.decodeFromCompressedByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(text)), 0);
            histogram.setAutoResize(true);
            return histogram;
        } catch (DataFormatException | BufferUnderflowException e) {
            throw new IllegalArgumentException("not a histogram", e);
        }
    }

    /** The exact sum of encoded histograms. */
    public static Histogram merge(Collection<String> texts) {
        Histogram sum = empty();
        texts.forEach(text -> sum.add(decode(text)));
        return sum;
    }
}
