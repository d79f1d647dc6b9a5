package dev.throttlelab.store.result;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.parse.Cells;
import java.util.Map;

/** A {@link Cell} as a run keeps it: its name and settings, without secrets or the contents of files. */
public record StoredCell(String id, Map<String, Object> params, Map<String, String> settings) {
    public static StoredCell of(Cell cell) {
        return new StoredCell(cell.id(), cell.params(), cell.settings());
    }

    public Cell restore() {
        return Cells.restore(id, params, settings);
    }
}
