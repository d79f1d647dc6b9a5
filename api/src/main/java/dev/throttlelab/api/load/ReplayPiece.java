package dev.throttlelab.api.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * Consecutive requests of a log, compressed. Times are apart from targets, since only a driver needs those.
 *
 * @param times the microseconds from each request to the one before
 * @param groups for each request, its position among the log's groups
 * @param targets each request's status, path and query. They may hold secrets, and are never stored.
 */
@SuppressWarnings("ArrayRecordComponent") // Pieces are never compared or changed.
public record ReplayPiece(long firstMicros, byte[] times, byte[] groups, byte[] targets) {
    /** One request. Its target is ASCII and shorter than 32 KiB, and its status is 0 if none was logged. */
    public record Entry(long micros, int group, int status, String target) {}

    /** Takes at least one request, in the order of arrival. */
    public static ReplayPiece pack(List<Entry> entries) {
        ByteBuffer times = ByteBuffer.allocate(Long.BYTES * entries.size());
        byte[] groups = new byte[entries.size()];
        ByteBuffer targets = ByteBuffer.allocate(entries.stream()
                .mapToInt(entry -> 2 * Short.BYTES + entry.target.length())
                .sum());
        for (int i = 0; i < groups.length; i++) {
            Entry entry = entries.get(i);
            times.putLong(entry.micros - entries.get(Math.max(0, i - 1)).micros);
            groups[i] = (byte) entry.group;
            targets.putShort((short) entry.status).putShort((short) entry.target.length());
            targets.put(entry.target.getBytes(ISO_8859_1));
        }
        return new ReplayPiece(entries.get(0).micros, deflate(times.array()), groups, deflate(targets.array()));
    }

    /** The memory that it takes. */
    public int bytes() {
        return times.length + groups.length + targets.length;
    }

    public ReplayPiece withoutTargets() {
        return new ReplayPiece(firstMicros, times, groups, new byte[0]);
    }

    public List<Entry> entries() {
        long[] micros = micros();
        ByteBuffer text = inflate(targets);
        List<Entry> entries = new ArrayList<>(micros.length);
        for (int i = 0; i < micros.length; i++) {
            int status = text.getShort();
            byte[] target = new byte[text.getShort()];
            text.get(target);
            entries.add(new Entry(micros[i], groups[i], status, new String(target, ISO_8859_1)));
        }
        return entries;
    }

    long[] micros() {
        long[] micros = new long[groups.length];
        inflate(times).asLongBuffer().get(micros);
        for (int i = 0; i < micros.length; i++) {
            micros[i] += i == 0 ? firstMicros : micros[i - 1];
        }
        return micros;
    }

    /** The length of the bytes, and then their compressed form. */
    private static byte[] deflate(byte[] bytes) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
            // Bytes that do not compress grow by far less than this.
            ByteBuffer packed = ByteBuffer.allocate(bytes.length + bytes.length / 4 + 64);
            deflater.setInput(bytes);
            deflater.finish();
            deflater.deflate(packed.putInt(bytes.length));
            return Arrays.copyOf(packed.array(), packed.position());
        } finally {
            deflater.end();
        }
    }

    private static ByteBuffer inflate(byte[] packed) {
        Inflater inflater = new Inflater();
        try {
            ByteBuffer in = ByteBuffer.wrap(packed);
            ByteBuffer bytes = ByteBuffer.allocate(in.getInt());
            inflater.setInput(in);
            inflater.inflate(bytes);
            return bytes.flip();
        } catch (DataFormatException e) {
            throw new IllegalStateException("a piece of the replayed log is damaged", e);
        } finally {
            inflater.end();
        }
    }
}
