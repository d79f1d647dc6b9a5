package dev.throttlelab.plan;

/** Where something was written: a line of a file, or with line 0 a whole file or a {@code --set}. */
record Origin(String source, int line) {
    static final Origin DEFAULT = new Origin("default", 0);

    @Override
    public String toString() {
        return line == 0 ? source : source + ":" + line;
    }
}
