package dev.throttlelab.plan.parse.units;

import dev.throttlelab.plan.BadPlanException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A command as a list of words, or as one string that is split as a POSIX shell would, with nothing expanded. */
public final class ShellWords {
    private static final Pattern GAP = Pattern.compile("(?:\\p{javaWhitespace}|\\\\\\n)++");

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
        ShellScanner scanner = new ShellScanner(line);
        for (scanner.skip(GAP); scanner.at < line.length(); scanner.skip(GAP)) {
            char c = line.charAt(scanner.at);
            if (ShellScanner.OPERATORS.indexOf(c) >= 0) {
                throw new BadPlanException("no shell runs this command, so " + c
                        + " would do nothing; write [sh, -c, '...'], or quote it");
            }
            words.add(scanner.word());
        }
        return List.copyOf(words);
    }
}
