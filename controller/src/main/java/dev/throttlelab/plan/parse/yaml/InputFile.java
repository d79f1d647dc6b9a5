package dev.throttlelab.plan.parse.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.input.TextFiles;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/** A plan, or a file that it names, read once and within a bound. */
@SuppressWarnings("ArrayRecordComponent") // Callers must not change the bytes.
public record InputFile(byte[] bytes) {

    public static InputFile read(Path file, int maxBytes) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new BadPlanException(file + " is larger than the limit of " + Units.size(maxBytes));
            }
            return new InputFile(bytes);
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
    }

    /** The content as UTF-8, or as the UTF-16 that a byte-order mark announces. */
    public String text(String name) {
        try {
            return IOUtils.toString(TextFiles.reader(new ByteArrayInputStream(bytes)));
        } catch (IOException e) {
            throw new BadPlanException(name + " is not UTF-8 or UTF-16 text; save it as UTF-8");
        }
    }

    /** The content if it is UTF-8, so that it encodes to the same bytes again. */
    public Optional<String> exactText() {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /** What settings record of this file: its name and a digest of its content. */
    public String label(String name) {
        return name + " sha256:" + DigestUtils.sha256Hex(bytes).substring(0, 16);
    }
}
