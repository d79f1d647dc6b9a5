package dev.throttlelab.store.result;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;

/** The stored form of a long series of integers: decimal, separated by spaces, compressed with zlib, in Base64. */
public final class PackedInts {
    private PackedInts() {}

    public static String encode(IntStream values) {
        byte[] text = values.mapToObj(Integer::toString)
                .collect(Collectors.joining(" "))
                .getBytes(US_ASCII);
        try (InputStream packed = new DeflaterInputStream(new ByteArrayInputStream(text))) {
            return Base64.getEncoder().encodeToString(packed.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int[] decode(String packed) {
        String text = new String(inflate(packed), US_ASCII);
        return text.isEmpty()
                ? new int[0]
                : Arrays.stream(text.split(" ", -1)).mapToInt(Integer::parseInt).toArray();
    }

    /** Throws {@link IllegalArgumentException} if the text is damaged, which zlib's checksum shows. */
    public static void check(String packed) {
        inflate(packed);
    }

    private static byte[] inflate(String packed) {
        try (InputStream bytes = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
            return bytes.readAllBytes();
        } catch (IOException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
