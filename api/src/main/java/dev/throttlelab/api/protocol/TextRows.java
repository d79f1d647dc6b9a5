package dev.throttlelab.api.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.Stream;

/** Rows of text cells packed in one array, so that millions of short ones take little more memory than their file. */
public final class TextRows {
    /** Neither byte occurs in UTF-8. */
    private static final byte ROW_END = (byte) 0xff;

    private static final byte CELL_END = (byte) 0xfe;

    /** The index has an entry for about this many bytes, and a lookup scans on from there. */
    private static final int BYTES_PER_ENTRY = 32;

    private final byte[] bytes;
    private final int size;
    private final int rowsPerEntry;
    private final int[] index;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    private TextRows(byte[] bytes) {
        this.bytes = bytes;
        int rows = 0;
        for (byte b : bytes) {
            rows += b == ROW_END ? 1 : 0;
        }
        size = rows;
        rowsPerEntry = 1 + (int) ((long) BYTES_PER_ENTRY * size / (bytes.length + 1));
        index = new int[size / rowsPerEntry + 1];
        for (int entry = 1; entry < index.length; entry++) {
            index[entry] = skip(index[entry - 1], ROW_END, rowsPerEntry);
        }
    }

    /** Each row has one cell or more, and all have the same number. */
    public static TextRows of(Stream<List<String>> rows) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        rows.forEachOrdered(row -> {
            for (int i = 0; i < row.size(); i++) {
                packed.writeBytes(row.get(i).getBytes(UTF_8));
                packed.write(i == row.size() - 1 ? ROW_END : CELL_END);
            }
        });
        return new TextRows(packed.toByteArray());
    }

    public int size() {
        return size;
    }

    public String cell(int row, int column) {
        int start = skip(skip(index[row / rowsPerEntry], ROW_END, row % rowsPerEntry), CELL_END, column);
        int end = start;
        while (bytes[end] != ROW_END && bytes[end] != CELL_END) {
            end++;
        }
        return new String(bytes, start, end - start, UTF_8);
    }

    /** The length of the longest cell, in bytes. */
    public int longestCell() {
        int longest = 0;
        int length = 0;
        for (byte b : bytes) {
            length = b == ROW_END || b == CELL_END ? 0 : length + 1;
            longest = Math.max(longest, length);
        }
        return longest;
    }

    @JsonValue
    private byte[] packed() {
        return bytes;
    }

    private int skip(int from, byte separator, int count) {
        int at = from;
        for (int seen = 0; seen < count; at++) {
            seen += bytes[at] == separator ? 1 : 0;
        }
        return at;
    }
}
