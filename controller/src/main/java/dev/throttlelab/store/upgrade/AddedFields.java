package dev.throttlelab.store.upgrade;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** Fields that format 2 requires and a release left out, each with the value that held for that release. */
final class AddedFields {
    private AddedFields() {}

    static void ofTrial(ObjectNode trial) {
        // Each trial of the first release was a start of its own.
        trial.put("window", Math.max(1, trial.path("window").asInt()));
        if (trial.at("/measured/watched") instanceof ObjectNode watched) {
            watched.withArrayProperty("throttled_children");
        }
    }

    static void ofPredictions(ObjectNode predictions) {
        predictions.withObjectProperty("omitted");
    }
}
