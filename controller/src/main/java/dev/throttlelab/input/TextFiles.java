package dev.throttlelab.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** The one reader of byte order marks. Text is UTF-8, unless such a mark announces UTF-16. */
public final class TextFiles {
    private TextFiles() {}

    /** Reading throws {@link java.nio.charset.CharacterCodingException} where the bytes are not UTF-8. */
    public static Reader reader(InputStream file) throws IOException {
        return new InputStreamReader(asUtf8(file), UTF_8.newDecoder());
    }

    /** The bytes after the mark. Only UTF-16 is converted, so a log may hold bytes that are no text. */
    public static InputStream asUtf8(InputStream file) throws IOException {
        BOMInputStream text = BOMInputStream.builder()
                .setInputStream(file)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return !text.hasBOM() || text.hasBOM(ByteOrderMark.UTF_8)
                ? text
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(text, text.getBOMCharsetName()))
                        .setCharset(UTF_8)
                        .get();
    }

    /** The refusal of a file that the user named. */
    public static BadPlanException unreadable(Path file, IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return new BadPlanException("there is no file " + file + "; check the path");
        }
        return new BadPlanException("cannot read " + file + ": "
                + (failure instanceof AccessDeniedException ? "permission denied" : failure.getMessage()));
    }
}
