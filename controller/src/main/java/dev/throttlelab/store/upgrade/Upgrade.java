package dev.throttlelab.store.upgrade;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.store.result.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** The kinds of stored file, each with the steps that change its tree from format 1 to format 2, in order. */
public enum Upgrade {
    MANIFEST,
    TRIAL,
    PREDICTIONS,
    /** Its file names no format, so its steps see every tree, and tell by the content what to change. */
    COMPARISON;

    /** A trial of format 1 is one file, named by its number and this, where a later one is a folder. */
    public static final String TRIAL_SUFFIX = ".json";

    private List<Consumer<ObjectNode>> steps() {
        return switch (this) {
            case MANIFEST -> List.of(TypedCells::inManifest);
            case TRIAL -> List.of(TypedCells::inTrial, Sentences::ofTrial, AddedFields::ofTrial, NamedResults::upgrade);
            case COMPARISON -> List.of(Sentences::ofComparison);
            case PREDICTIONS -> List.of(AddedFields::ofPredictions);
        };
    }

    /** Changes a tree of format 1 in place, and leaves any other alone. A step may throw on a tree that is damaged. */
    public ObjectNode apply(ObjectNode tree) throws IOException {
        if (tree.path("format").asInt() == 1 || this == COMPARISON) {
            try {
                steps().forEach(step -> step.accept(tree));
            } catch (RuntimeException e) {
                throw new IOException("it is not the JSON that a run writes", e);
            }
            tree.put("format", Manifest.FORMAT);
        }
        return tree;
    }
}
