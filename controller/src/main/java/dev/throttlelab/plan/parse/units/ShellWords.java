package dev.throttlelab.plan.parse.units;

import dev.throttlelab.plan.BadPlanException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A command as a list of words, or as one string that is split as a POSIX shell would, with nothing expanded. */
public final class ShellWords {

    private ShellWords() {}

    /** Joins words, quoted as a POSIX shell needs them. */
    public static String join(List<String> words) {
        return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    }

    public static String quote(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Splits a line that may have variables. It stays one word if only their values make its quoting whole. */
    public static List<String> splitWritten(String line) {
        try {
            return split(line);
        } catch (BadPlanException e) {
            return List.of(line);
        }
    }

    public static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        char quote = 0;
        for (int at = 0; at < line.length(); at++) {
            char c = line.charAt(at);
            if (c == '\\'
                    && at + 1 < line.length()
                    && (quote == 0 || (quote == '"' && "\"\\$`\n".indexOf(line.charAt(at + 1)) >= 0))) {
                if (line.charAt(++at) != '\n') {
                    word.append(line.charAt(at));
                    inWord = true;
                }
            } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
                quote = quote == 0 ? c : 0;
                inWord = true;
            } else if (quote == 0 && "|&;<>".indexOf(c) >= 0) {
                throw new BadPlanException("no shell runs this command, so " + c
                        + " would do nothing; write [sh, -c, '...'], or quote it");
            } else if (quote != 0 || !Character.isWhitespace(c)) {
                word.append(c);
                inWord = true;
            } else if (inWord) {
                words.add(word.toString());
                word.setLength(0);
                inWord = false;
            }
        }
        if (quote != 0) {
            throw new BadPlanException("a " + quote + " is never closed; close it, or write the command as a list");
        }
        if (inWord) {
            words.add(word.toString());
        }
        return List.copyOf(words);
    }
}
