package dev.throttlelab.plan.parse.yaml;

/** Where something was written: a line of a file, or with line 0 a whole file or a {@code --set}. */
public record SourceLocation(String source, int line) {
    public static final SourceLocation DEFAULT = new SourceLocation("default", 0);

    @Override
    public String toString() {
        return line == 0 ? source : source + ":" + line;
    }
}
