package dev.throttlelab.input.csv;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTableTest {
    private static @Nullable CsvTable open(String text) throws IOException {
        return CsvTable.open(new StringReader(text), row -> CsvTable.indexOf(row, "id") >= 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,name\n1,\"a, b\"\n2,c",
                "Users, May;;\r\n;;\r\nID;Name;\r\n1;a, b;\r\n;;\r\n2;c;\r\n;;\r\n",
                "sep=;\nid;name\n1;a, b\nid;name\n2;c\n",
                "Users in May\nid|name\r1|a, b\r2|c\r",
                "id\n\n\"id\"\t\"name\"\n1\ta, b\n\t\n2\tc\n",
                " id , name\n 1 , \"a, b\" \n\n2, c\n",
            })
    void readsTheSameRowsHoweverTheyWereSaved(String text) throws IOException {
        CsvTable table = requireNonNull(open(text));
        assertThat(CsvTable.indexOf(table.header(), "name")).isEqualTo(1);
        assertThat(table.next()).containsExactly("1", "a, b");
        assertThat(table.next()).containsExactly("2", "c");
        assertThat(table.next()).isNull();
    }

    @Test
    void findsNoTableWithoutTheHeader() throws IOException {
        assertThat(open("1,a\n2,b\n")).isNull();
        assertThat(open("")).isNull();
    }

    @Test
    void namesTheLineOfAnOpenQuote() throws IOException {
        CsvTable table = requireNonNull(open("Title\r\nid,name\r\n\r\n1,\"two\nlines\"\r\n2,\"b\r\n3,c\r\n"));
        assertThat(table.next()).containsExactly("1", "two\nlines");
        assertThat(table.line()).isEqualTo(4);
        assertThatThrownBy(table::next).hasMessageStartingWith("line 6 has a quoted cell");
    }
}
