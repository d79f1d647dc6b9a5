package dev.throttlelab.store.upgrade;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.plan.Service;
import java.util.List;
import java.util.Map;

/** A trial of format 1 measured one unnamed service, whose replicas are spread over three parallel lists. */
final class NamedResults {
    private NamedResults() {}

    static void upgrade(ObjectNode trial) {
        if (!trial.path("measured").isObject()) {
            return;
        }
        ObjectNode measured = trial.withObjectProperty("measured");
        List.of("targets", "probes").forEach(measured::required);
        ObjectNode service = measured.putArray("services").addObject().put("name", Service.TARGET);
        ArrayNode replicas = service.putArray("replicas");
        Map.of("targets", "start", "probes", "probe", "tenants", "tenant").forEach((list, part) -> {
            for (int i = 0; i < measured.path(list).size(); i++) {
                ObjectNode replica = replicas.has(i) ? (ObjectNode) replicas.get(i) : replicas.addObject();
                replica.set(part, measured.get(list).get(i));
            }
            measured.remove(list);
        });
        for (String part : List.of("tail", "segments", "recording")) {
            service.set(part, measured.remove(part));
        }
    }
}
