package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.runtime.ImageConfig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Makes a draft from a command line as it would be typed into a shell. */
final class CommandImporter {
    private static final Pattern LAUNCHER =
            Pattern.compile("-.*|\\w+=.*|(python|php)[\\d.]*|java|node|go|run|sh|bash|ruby|npm|npx|env|exec|start|cd");

    private static final Pattern CLIENT = Pattern.compile("(\\w+=\\S*\\s+)*(\\S*/)?(curl|wget)(\\.exe)?(\\s|$)");

    private CommandImporter() {}

    /** With one word, that word is the whole line. */
    static TargetDraft read(List<String> arguments, StarterPlan.Surroundings here) {
        String line = arguments.size() == 1 ? arguments.get(0).strip() : ShellWords.join(arguments);
        if (CLIENT.matcher(line).lookingAt()) {
            throw new BadPlanException("this command sends requests, and init needs the one that starts your server."
                    + " To load a service that already runs, write its address in a plan, as target.url");
        }
        // A shell is needed for operators, variables, patterns and ~, unless quotes hide them.
        String unquoted = line.replaceAll("\\\\.|'[^']*'|\"[^\"$`]*\"", "_");
        boolean needsShell =
                Pattern.compile("[|&;<>$`*(\n]|(^| )~").matcher(unquoted).find();
        List<String> words = new ArrayList<>(needsShell ? List.of("sh", "-c", line) : ShellWords.split(line));
        // The process inherits this environment, so an axis must keep the options that are in it.
        Path folder = Path.of("").toAbsolutePath();
        TargetDraft target = new TargetDraft(
                name(needsShell ? List.of(line.split("\\s+", -1)) : words),
                "",
                new ImageConfig(
                        List.of(),
                        List.of(),
                        List.of(),
                        here.environment(),
                        folder.toString(),
                        CommandImporter::fileStart));
        while (!words.isEmpty() && words.get(0).matches("(?s)[A-Za-z_]\\w*=.*")) {
            String[] assignment = words.remove(0).split("=", 2);
            target.env.put(assignment[0], assignment[1]);
        }
        if (words.isEmpty()) {
            throw new BadPlanException("the command names no program; write one such as 'python3 svc.py'");
        }
        target.command = words;
        target.workdir = here.relative(folder);
        return target;
    }

    /** The script or program, without its folder and extension. */
    private static String name(List<String> words) {
        return words.stream()
                .map(word -> word.replaceFirst("^[^=]*/", ""))
                .filter(word -> !LAUNCHER.matcher(word).matches())
                .map(word -> word.replaceFirst("(?s)[.:].*", ""))
                .filter(word -> word.matches("\\p{L}[\\p{L}\\p{N}_-]{0,60}"))
                .findFirst()
                .orElse("service");
    }

    private static String fileStart(String path) {
        if (!Files.isRegularFile(Path.of(path))) {
            return "";
        }
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            return new String(in.readNBytes(ImageConfig.FILE_START_BYTES), StandardCharsets.ISO_8859_1);
        } catch (IOException unreadable) {
            return "";
        }
    }
}
