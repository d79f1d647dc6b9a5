package dev.throttlelab.plan.parse.keys;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code source:destination[:ro]}, where the source is a path or, as a bare word, a volume's name. */
final class MountParser {
    private static final Pattern MOUNT = Pattern.compile("((?:[A-Za-z]:\\\\)?[^:]+):(/[^:]*)(?::((?i)ro|rw))?");

    static final ValueType<Target.Mount> TYPE =
            new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, MountParser::read);

    private MountParser() {}

    private static ParsedValue<Target.Mount> read(String name, YamlNode node, ParseContext context) {
        String text = context.text(node).strip();
        Matcher mount = MOUNT.matcher(text);
        if (!mount.matches()) {
            throw new BadPlanException(
                    Spelling.quote(text) + " is not a mount; write source:/destination or source:/destination:ro");
        }
        boolean readOnly = "ro".equalsIgnoreCase(mount.group(3));
        return ParsedValue.of(
                new Target.Mount(source(mount.group(1), context), mount.group(2), readOnly),
                ParseContext.shown(node, mount.group(1) + ":" + mount.group(2) + (readOnly ? ":ro" : "")),
                node);
    }

    private static String source(String written, ParseContext context) {
        // An absolute path is on the Docker engine's machine, which may not be this one.
        if (written.matches("/.*|[A-Za-z]:.*")) {
            return written;
        }
        Path path = context.resolve(written);
        if (written.matches("\\w[\\w.-]*")) {
            if (Files.isRegularFile(path)) {
                throw new BadPlanException(Spelling.quote(written)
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
