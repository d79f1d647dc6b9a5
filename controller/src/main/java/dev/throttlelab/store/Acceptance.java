package dev.throttlelab.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** The mark of a run whose figures are expected from then on. It holds its time, which a copy of the folder keeps. */
public final class Acceptance {
    public static final String FILE = "accepted";

    private Acceptance() {}

    public static void record(RunFolder run, Instant now) {
        run.write(FILE, now + "\n");
    }

    /** When the run was accepted, if it was. A mark that holds no time dates from the run's start. */
    public static Optional<Instant> timeOf(Path run, Instant started) {
        Path file = run.resolve(FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try {
            return Optional.of(Instant.parse(Files.readString(file).strip()));
        } catch (IOException | DateTimeParseException undated) {
            return Optional.of(started);
        }
    }
}
