package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesFileTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,unit_price\n1,a b\n2,\n",
                "\uFEFFPrices;;\r\n;;\r\nID;Note;Unit price\r\n1;\"x; y\";a b\r\n;;\r\n2;;\r\n",
                "Unit-Price\tid\na b\t1\n\t2\n",
            })
    void aTableIsReadByColumn(String text) throws IOException {
        LoadOrder.Values values = read("v.csv", text, "/{{v.id}}/{{ v.Unit price }}");
        assertThat(column(values, "v.id")).containsExactly("1", "2");
        assertThat(column(values, "v.Unit price")).containsExactly("a b", "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v.txt          | Smith, John~Doe, Jane
            v.txt          | 52.5,13.4~48.1,11.6
            v.txt          | id~1~2
            v.txt          | {"a":"b, c","n":[1]}~{"id":2,"name":"x"}
            v.csv          | 1~2~3
            v.csv          | apple~pear
            {lines: v.csv} | id;name~1;a
            """)
    void oneValuePerLineIsSentAsItIs(String source, String lines) throws IOException {
        assertThat(column(read(source, lines.replace("~", "\n"), "/{{v}}"), "v"))
                .containsExactly(lines.split("~", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v.csv | Prices;;~id;name;price~1;a;2~;; | {{v}}          | as in {{v.id}}, or write {lines: v.csv}
            v.txt | Prices~sku;price~a;2~b;3        | {{v}}          | as in {{v.sku}}
            v.csv | sku~1~2                         | {{v}}          | as in {{v.sku}}
            v.csv | 1,a~2,b                         | {{v}}          | looks like a table
            v.csv | 1,a~2,b                         | {{v.id}}       | add a first row that names its columns
            v.csv | Title~id,name~1,a               | {{v.nmae}}     | no header with the column nmae; line 2 has 'id, name'
            v.csv | id,ID~1,2                       | {{v.id}}       | two columns named 'id'
            v.csv | id,price~1,2~2,1,5              | {{v.id}}       | line 3, '2,1,5', has 3 cells and the header 2
            v.csv | id,price~1,2~Exported in May    | {{v.id}}       | line 3, 'Exported in May', has 1 of the header's 2 cells
            v.csv | id,name,price~1,a,2~Total,,2    | {{v.id}}       | line 3, 'Total,,2', looks like a row of totals
            v.csv | id,price~,EUR~1,2               | {{v.id}}       | line 2, ',EUR', is empty in every column
            v.csv | id,price~,€~1,2                 | {{v.price}}    | line 2, ',€', looks like a row of units
            v.json | [~{"a":1}~]                    | {{v}}          | the line '[', which is not a JSON value
            v.csv | id,name~,                       | {{v.id}}       | has no values
            v.csv | id~1                            | {{v.id}}{{v}}  | needs a column too
            1..5  | unused                          | {{v.id}}       | only a CSV file has
            v.csv | id~1                            | {{vv.id}}      | did you mean {{v.id}}?
            """)
    void whatIsAmbiguousIsRefused(String source, String lines, String path, String message) {
        assertThatThrownBy(() -> read(source, lines.replace("~", "\n"), "/" + path))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message);
    }

    @Test
    void filesHaveALimitInAll() throws IOException {
        Files.write(folder.resolve("b"), new byte[13 << 20]);
        assertThatThrownBy(() -> plan("load: {rate: 1, requests: [" + "{body_file: b}, ".repeat(5) + "]}"))
                .hasMessageContaining("limit of 64MiB in all");
    }

    @Test
    void aFilledRequestHasALimit() {
        assertThatThrownBy(() -> read("v.txt", "x".repeat(1 << 20), "/" + "{{v}}".repeat(17)))
                .hasMessageContaining("more than the limit of 16MiB");
    }

    @Test
    void cellsShareTheirValuesAndRequests() {
        List<Cell> cells = plan("load: {rate: [1, 2], values: {v: [a]}, requests: {path: /}}")
                .cells();
        assertThat(cells.get(1).load().values()).isSameAs(cells.get(0).load().values());
        assertThat(cells.get(1).load().requests()).isSameAs(cells.get(0).load().requests());
    }

    private LoadOrder.Values read(String source, String text, String path) throws IOException {
        Files.writeString(folder.resolve(source.startsWith("v.") ? source : "v.csv"), text);
        return plan("load: {rate: 1, values: {v: " + source + "}, path: '" + path + "'}")
                .cells()
                .get(0)
                .load()
                .values()
                .get("v");
    }

    private Plan plan(String load) {
        return PlanReader.read("target: {image: a}\n" + load, folder.resolve("plan.yaml"), List.of(), Map.of());
    }

    private static List<String> column(LoadOrder.Values values, String placeholder) {
        int column = values.columnsByPlaceholder("v").get(placeholder);
        return IntStream.range(0, values.rows().size())
                .mapToObj(row -> values.pick(row, column))
                .toList();
    }
}
