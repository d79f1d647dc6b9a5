package dev.throttlelab.plan;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code source:destination[:ro]}, where the source is a path or, as a bare word, a volume's name. */
final class Mounts {
    private static final Pattern MOUNT = Pattern.compile("((?:[A-Za-z]:\\\\)?[^:]+):(/[^:]*)(?::((?i)ro|rw))?");

    static final Shape<Target.Mount> SHAPE = new Shape<>(Shape.Form.SINGLE, Shapes.STRING, (name, node, reading) -> {
        String text = reading.text(node).strip();
        Matcher mount = MOUNT.matcher(text);
        if (!mount.matches()) {
            throw new BadPlanException(
                    Problems.quote(text) + " is not a mount; write source:/destination or source:/destination:ro");
        }
        boolean readOnly = "ro".equalsIgnoreCase(mount.group(3));
        return Value.of(
                new Target.Mount(source(mount.group(1), reading), mount.group(2), readOnly),
                mount.group(1) + ":" + mount.group(2) + (readOnly ? ":ro" : ""),
                node);
    });

    private Mounts() {}

    private static String source(String written, Reading reading) {
        // An absolute path is the engine's, which may be on another machine.
        if (written.matches("/.*|[A-Za-z]:.*")) {
            return written;
        }
        Path path = reading.resolve(written);
        if (written.matches("\\w[\\w.-]*")) {
            if (Files.isRegularFile(path)) {
                throw new BadPlanException(Problems.quote(written)
                        + " would name a volume; for the file beside the plan write ./" + written);
            }
            return written;
        }
        if (!Files.exists(path)) {
            throw new BadPlanException("there is no " + path + " to mount; paths start at the plan's folder");
        }
        return path.toString();
    }
}
