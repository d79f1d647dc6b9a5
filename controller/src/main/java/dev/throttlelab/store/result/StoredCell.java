package dev.throttlelab.store.result;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run keeps of a {@link Cell}: all that reports and the model compute with. Each part names what it keeps, so a new
 * plan key, a secret or a file's content is never stored by accident.
 *
 * @param settings text to show, and to tell cells apart by. Nothing is rebuilt from it.
 */
public record StoredCell(
        String id,
        Map<String, Object> params,
        Map<String, String> settings,
        List<StoredService> services,
        @Nullable Contention contention,
        StoredLoad load) {
    public static StoredCell of(Cell cell) {
        return new StoredCell(
                cell.id(),
                cell.params(),
                cell.settings(),
                cell.services().stream().map(StoredService::of).toList(),
                cell.contention(),
                StoredLoad.of(cell.load()));
    }

    /** A cell with the limits and schedules of the original. It can be simulated, but lacks what a run would need. */
    public Cell restore() {
        return new Cell(
                id,
                params,
                settings,
                services.stream().map(StoredService::restore).toList(),
                contention,
                load.restore());
    }

    /** The ids of the logs that these cells replay. */
    public static List<String> logIds(List<StoredCell> cells) {
        return cells.stream()
                .flatMap(cell -> Stream.ofNullable(cell.load.replay()))
                .map(StoredLoad.Replayed::log)
                .distinct()
                .toList();
    }
}
