package dev.throttlelab.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.core.util.Separators;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.TerminalText;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** Indented JSON whose numbers have no exponent. */
final class JsonFormat {
    private static final DefaultPrettyPrinter INDENTED = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator("")
                    .withObjectEmptySeparator(""))
            .withObjectIndenter(new DefaultIndenter("  ", "\n"));

    private JsonFormat() {}

    static String render(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new PlainNumbers(Json.MAPPER.createGenerator(text))) {
            Json.MAPPER.writer(INDENTED).writeValue(json, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // JSON escapes only the first 32 control characters, but a terminal acts on others too.
        return TerminalText.lines(text.toString()) + "\n";
    }

    private static final class PlainNumbers extends JsonGeneratorDelegate {
        PlainNumbers(JsonGenerator json) {
            super(json, false);
        }

        @Override
        public void writeNumber(double value) throws IOException {
            if (Double.isFinite(value)) {
                writeNumber(NumberFormats.plain(value));
            } else {
                writeNull();
            }
        }
    }
}
