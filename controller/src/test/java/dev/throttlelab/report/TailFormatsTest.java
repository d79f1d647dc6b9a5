package dev.throttlelab.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.throttlelab.report.html.ExamplePages;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TailFormatsTest {
    private static final Report REPORT = ExamplePages.withTail();

    @Test
    void textOpensWithTheCauseAndTheRemedyAndTabulatesTheShares() {
        String text = Format.TEXT.render(REPORT);

        assertThat(text.substring(0, text.indexOf("Cells:")).replaceAll("\\s+", " "))
                .contains("the quota causes the tail", "Raise the limit");
        assertThat(text)
                .containsPattern("cpus=0.5 +5 +300 +quota ")
                .containsPattern("cpus=0.5 .* 60% +10% +25% +5% +40\n")
                .containsPattern("search +100 +300 +300 +0% +quota +40\n");
    }

    @Test
    void markdownHasTheSameTables() {
        assertThat(Format.MARKDOWN.render(REPORT)).contains("| 60% | 10% | 25% | 5% | 40 |", "| 0% | quota | 40 |");
    }

    @Test
    void csvHasTheTailOfTheCellAndOfEachNamedRequest() throws IOException {
        Map<String, String> row = new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .readValue(Format.CSV.render(REPORT));

        assertThat(row)
                .containsEntry("tail.cause", "quota")
                .containsEntry("tail.cpu_wait_share", "0.1")
                .containsEntry("by_request.search.tail.cause", "quota")
                .containsEntry("by_request.search.tail.idle_share", "0.05")
                .containsEntry("by_request.item.latency_ms.p99", "5");
    }

    @Test
    void junitPrintsTheTailWithACellsCase() {
        String tail = ": cause quota, frozen 60%, CPU wait 10%, running 25%, idle 5%, p99 without the limit 40 ms";

        assertThat(Format.JUNIT.render(REPORT)).contains("<system-out>Tail" + tail, "Tail of search" + tail);
    }
}
