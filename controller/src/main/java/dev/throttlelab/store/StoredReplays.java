package dev.throttlelab.store;

import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.api.load.ReplayLogs;
import dev.throttlelab.api.load.ReplayPiece;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredCell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The arrival times and request names of the logs that a run replays, without any path or query. The model needs them to
 * simulate the run's trials when the logs themselves are gone.
 */
final class StoredReplays {
    private StoredReplays() {}

    static void write(Path run, Manifest manifest) {
        for (String id : ids(manifest)) {
            ReplayLog log = ReplayLogs.find(id).orElseThrow();
            List<ReplayPiece> pieces =
                    log.pieces().stream().map(ReplayPiece::withoutTargets).toList();
            Path file = file(run, id);
            try {
                Files.createDirectories(file.getParent());
                Json.MAPPER.writeValue(file.toFile(), new ReplayLog.Batch(log.header(), 0, pieces));
            } catch (IOException e) {
                throw new StoreException("cannot write " + file + ": " + e.getMessage(), e);
            }
        }
    }

    /** Lets the run's cells find their logs, which are read only if they are needed. */
    static void offer(Path run, Manifest manifest) {
        ids(manifest).forEach(id -> ReplayLogs.offer(id, () -> read(file(run, id))));
    }

    private static Optional<ReplayLog> read(Path file) {
        try {
            ReplayLog.Batch stored = Json.MAPPER.readValue(file.toFile(), ReplayLog.Batch.class);
            return Optional.of(new ReplayLog(stored.header(), stored.pieces()));
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    private static List<String> ids(Manifest manifest) {
        return StoredCell.logIds(manifest.cells());
    }

    private static Path file(Path run, String id) {
        return run.resolve("replay").resolve(id + ".json");
    }
}
