package dev.throttlelab.cli;

import java.util.List;
import java.util.stream.Collectors;

/** Words as a POSIX shell would need them typed. */
final class CommandText {
    private CommandText() {}

    static String of(List<String> words) {
        return words.stream().map(CommandText::quote).collect(Collectors.joining(" "));
    }

    static String quote(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
