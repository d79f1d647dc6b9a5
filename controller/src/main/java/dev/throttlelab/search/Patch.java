package dev.throttlelab.search;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import java.util.List;
import java.util.Optional;

/**
 * A file that gives the user's own stack the limits that a search confirmed.
 *
 * @param name the file's, without a folder
 * @param text opens with a comment that says how to apply it
 */
record Patch(String name, String text) {
    /** Takes a cell as a run stores it. Empty if it did not come from the user's files, or has their limits. */
    static Optional<Patch> of(Cell cell) {
        List<Service> changed = cell.services().stream()
                .filter(service -> !service.limits().equals(service.today()))
                .toList();
        if (changed.isEmpty()) {
            return Optional.empty();
        }
        if (cell.target() instanceof Target.Compose) {
            return Optional.of(ComposeOverride.of(changed));
        }
        return cell.target() instanceof Target.Manifests
                ? Optional.of(new Patch(KustomizePatch.NAME, KustomizePatch.text(cell)))
                : Optional.empty();
    }

    /** A patch leaves the replicas to the files or their autoscaler, but its limits hold only with so many. */
    static Optional<String> replicasNote(Service service) {
        return Optional.of("# measured with " + service.replicas() + " replicas")
                .filter(any -> service.replicas() > 1);
    }
}
