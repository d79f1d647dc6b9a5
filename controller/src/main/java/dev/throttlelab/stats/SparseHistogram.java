package dev.throttlelab.stats;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;

/**
 * A histogram of microseconds to three digits that holds only its non-empty buckets. It reads and writes HdrHistogram's
 * compressed V2 encoding itself, because the library allocates and scans thousands of empty buckets for each histogram,
 * and a run stores one histogram per second.
 */
final class SparseHistogram {
    private static final int COMPRESSED_COOKIE = 0x1c849314;
    private static final int COOKIE = 0x1c849313;
    private static final int HEADER_BYTES = 40;
    private static final int DIGITS = 3;

    /** Each doubling of the value has 2^10 buckets. */
    private static final int BUCKET_BITS = 10;

    /** A bucket is packed into a long: its index above this many bits of count. */
    private static final int COUNT_BITS = 47;

    private static final long MAX_COUNT = (1L << COUNT_BITS) - 1;
    private static final int MAX_INDEX = index(Long.MAX_VALUE);

    /** The highest value of each bucket, in ascending order. */
    final long[] micros;

    /** The count up to and including each bucket. */
    final long[] cumulative;

    private SparseHistogram(long[] packed, int length) {
        Arrays.sort(packed, 0, length);
        long[] values = new long[Math.min(length, MAX_INDEX + 1)];
        long[] totals = new long[values.length];
        int size = 0;
        long total = 0;
        for (int i = 0; i < length; i++) {
            total += packed[i] & MAX_COUNT;
            if (i + 1 == length || packed[i + 1] >> COUNT_BITS != packed[i] >> COUNT_BITS) {
                values[size] = lowestValue((int) (packed[i] >> COUNT_BITS) + 1) - 1;
                totals[size++] = total;
            }
        }
        micros = Arrays.copyOf(values, size);
        cumulative = Arrays.copyOf(totals, size);
    }

    /** The sum of encoded histograms. Throws {@link IllegalArgumentException} for any other text. */
    static SparseHistogram decode(List<String> texts) {
        long[] packed = {};
        int length = 0;
        try {
            for (String text : texts) {
                byte[] counts = inflate(Base64.getDecoder().decode(text));
                if (packed.length < length + counts.length) {
                    packed = Arrays.copyOf(packed, 2 * length + counts.length);
                }
                long index = 0;
                for (int at = 0; at < counts.length; ) {
                    // A ZigZag LEB128 number: the count of a bucket or, if negative, a run of empty buckets.
                    long bits = counts[at] & 0x7fL;
                    for (int shift = 7; counts[at++] < 0; shift += 7) {
                        bits |= (counts[at] & 0x7fL) << shift;
                    }
                    long count = (bits >>> 1) ^ -(bits & 1);
                    require(index <= MAX_INDEX && -MAX_INDEX <= count && count <= MAX_COUNT);
                    if (count > 0) {
                        packed[length++] = (index << COUNT_BITS) | count;
                    }
                    index += count < 0 ? -count : 1;
                }
            }
        } catch (DataFormatException | BufferUnderflowException | IndexOutOfBoundsException e) {
            throw new IllegalArgumentException("not a histogram", e);
        }
        return new SparseHistogram(packed, length);
    }

    /** A copy with {@code count} more values of {@code valueMicros}. */
    SparseHistogram plus(long valueMicros, long count) {
        long[] packed = new long[micros.length + 1];
        for (int i = 0; i < micros.length; i++) {
            packed[i] = ((long) index(micros[i]) << COUNT_BITS) | countAt(i);
        }
        packed[micros.length] = ((long) index(valueMicros) << COUNT_BITS) | count;
        return new SparseHistogram(packed, count == 0 ? micros.length : packed.length);
    }

    long count() {
        return cumulative.length == 0 ? 0 : cumulative[cumulative.length - 1];
    }

    /** The top of the highest bucket; 0 when empty. */
    long maxMicros() {
        return micros.length == 0 ? 0 : micros[micros.length - 1];
    }

    String encode() {
        ByteBuffer plain = ByteBuffer.allocate(HEADER_BYTES + 10 * micros.length);
        plain.putInt(COOKIE).putInt(0).putInt(0).putInt(DIGITS);
        plain.putLong(1).putLong(Math.max(2, maxMicros())).putDouble(1);
        int next = 0;
        for (int i = 0; i < micros.length; i++) {
            int index = index(micros[i]);
            if (index > next) {
                writeZigZag(plain, next - index);
            }
            writeZigZag(plain, countAt(i));
            next = index + 1;
        }
        plain.putInt(4, plain.position() - HEADER_BYTES);
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(deflated)) {
            out.write(plain.array(), 0, plain.position());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ByteBuffer whole = ByteBuffer.allocate(8 + deflated.size());
        whole.putInt(COMPRESSED_COOKIE).putInt(deflated.size()).put(deflated.toByteArray());
        return Base64.getEncoder().encodeToString(whole.array());
    }

    /** The lowest value that shares a bucket with this one. */
    static long lowestEquivalent(long valueMicros) {
        return lowestValue(index(valueMicros));
    }

    private long countAt(int bucket) {
        return cumulative[bucket] - (bucket == 0 ? 0 : cumulative[bucket - 1]);
    }

    private static int index(long value) {
        int shift = Math.max(0, 63 - BUCKET_BITS - Long.numberOfLeadingZeros(value));
        return (shift << BUCKET_BITS) + (int) (value >> shift);
    }

    private static long lowestValue(int index) {
        int shift = Math.max(0, (index >> BUCKET_BITS) - 1);
        return (long) (index - (shift << BUCKET_BITS)) << shift;
    }

    /** The encoded counts that follow the header. */
    private static byte[] inflate(byte[] bytes) throws DataFormatException {
        ByteBuffer input = ByteBuffer.wrap(bytes);
        require(input.getInt() == COMPRESSED_COOKIE && input.getInt() == input.remaining());
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(input);
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
            inflater.inflate(header);
            int length = header.getInt(4);
            require(header.getInt(0) == COOKIE && header.getInt(12) == DIGITS && header.getLong(16) == 1);
            require(length >= 0 && length <= 9 * MAX_INDEX);
            // The spare byte lets the inflater reach the checksum.
            byte[] counts = new byte[length + 1];
            require(inflater.inflate(counts) == length && inflater.finished());
            return Arrays.copyOf(counts, length);
        } finally {
            inflater.end();
        }
    }

    private static void writeZigZag(ByteBuffer out, long value) {
        long bits = (value << 1) ^ (value >> 63);
        for (; bits > 0x7f; bits >>>= 7) {
            out.put((byte) (bits | 0x80));
        }
        out.put((byte) bits);
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException("not a histogram");
        }
    }
}
