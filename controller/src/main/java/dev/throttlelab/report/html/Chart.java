package dev.throttlelab.report.html;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;

/** A drawing under a caption. Its data travels as JSON, and is parsed only when the chart is first drawn. */
record Chart(String caption, Drawing drawing) implements HtmlBlock {
    private static final ObjectMapper COMPACT = Json.MAPPER
            .copy()
            .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
            .registerModule(new SimpleModule()
                    .addSerializer(Double.class, new Rounded())
                    .addSerializer(double.class, new Rounded()));

    /** Safe inside a script element: only a {@code <} can end one, and JSON has that in strings alone. */
    public String json() throws JsonProcessingException {
        return COMPACT.writeValueAsString(drawing).replace("<", "\\u003c");
    }

    /** Six digits are more than a screen shows, and a third of the bytes. */
    private static final class Rounded extends JsonSerializer<Double> {
        private static final MathContext DIGITS = new MathContext(6);

        @Override
        public void serialize(Double value, JsonGenerator out, SerializerProvider provider) throws IOException {
            if (Double.isFinite(value)) {
                out.writeNumber(BigDecimal.valueOf(value)
                        .round(DIGITS)
                        .stripTrailingZeros()
                        .toPlainString());
            } else {
                out.writeNull();
            }
        }
    }
}
