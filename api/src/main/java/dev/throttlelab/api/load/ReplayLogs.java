package dev.throttlelab.api.load;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The logs that this process can replay or simulate, by id. An id is a checksum of the content, so whatever adds a log
 * first, every user of the id gets the same requests.
 */
public final class ReplayLogs {
    private static final Map<String, ReplayLog> LOADED = new ConcurrentHashMap<>();
    private static final Map<String, Supplier<Optional<ReplayLog>>> STORED = new ConcurrentHashMap<>();

    private ReplayLogs() {}

    public static void add(ReplayLog log) {
        LOADED.put(log.id(), log);
    }

    /** Says how to load a log without its targets, should it be asked for and not have been added. */
    public static void offer(String id, Supplier<Optional<ReplayLog>> load) {
        STORED.put(id, load);
    }

    public static Optional<ReplayLog> find(String id) {
        return Optional.ofNullable(LOADED.computeIfAbsent(
                id, key -> STORED.getOrDefault(key, Optional::empty).get().orElse(null)));
    }

    /** Adds the pieces that a driver was sent, in place of any other log. Returns how many pieces it then has. */
    public static synchronized int receive(ReplayLog.Batch batch) {
        ReplayLog held = LOADED.get(batch.header().id());
        List<ReplayPiece> pieces = new ArrayList<>(held == null ? List.of() : held.pieces());
        if (batch.first() == pieces.size()) {
            pieces.addAll(batch.pieces());
            LOADED.clear();
            add(new ReplayLog(batch.header(), pieces));
        }
        return pieces.size();
    }
}
