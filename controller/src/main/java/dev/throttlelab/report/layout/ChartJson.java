package dev.throttlelab.report.layout;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.text.NumberFormats;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A chart's data as compact JSON for the page's scripts. */
final class ChartJson {
    private static final ObjectMapper COMPACT = Json.MAPPER
            .copy()
            .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
            .registerModule(new SimpleModule()
                    .addSerializer(Double.class, new Rounded())
                    .addSerializer(double.class, new Rounded()));

    private ChartJson() {}

    /** Safe inside a script element: only a {@code <} can end one, and JSON has that character only in strings. */
    static String of(Drawing drawing) {
        try {
            return COMPACT.writeValueAsString(drawing).replace("<", "\\u003c");
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Six digits are more than a screen shows, and take a third of the bytes. */
    private static final class Rounded extends JsonSerializer<Double> {
        private static final int DIGITS = 6;

        @Override
        public void serialize(Double value, JsonGenerator out, SerializerProvider provider) throws IOException {
            if (Double.isFinite(value)) {
                out.writeNumber(NumberFormats.plain(NumberFormats.round(value, DIGITS)));
            } else {
                out.writeNull();
            }
        }
    }
}
