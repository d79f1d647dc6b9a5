package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.upgrade.TypedCells;

/** Takes cells through the JSON that a run stores. */
public final class StoredCells {
    private StoredCells() {}

    public static String json(Cell cell) {
        return Json.MAPPER.valueToTree(StoredCell.of(cell)).toString();
    }

    /** The cell as a report gets it back. A run of format 1, which had only the settings' text, must give the same. */
    public static Cell restored(Cell cell) {
        try {
            Cell restored = Json.MAPPER.readValue(json(cell), StoredCell.class).restore();
            assertThat(TypedCells.of(cell.id(), cell.params(), cell.settings()).restore())
                    .isEqualTo(restored);
            return restored;
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }
}
