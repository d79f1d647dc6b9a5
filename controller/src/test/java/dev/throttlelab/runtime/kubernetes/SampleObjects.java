package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Plans and Kubernetes objects that tests write inline. */
final class SampleObjects {
    static final String SECRET = "hunter2-s3cret";

    private SampleObjects() {}

    static Plan plan(String text) {
        return PlanReader.read(text, Path.of("plan.yaml"), List.of(), Map.of("SECRET", SECRET));
    }

    static Cell cell(String text) {
        return plan(text).cells().get(0);
    }

    static <T> T object(String yaml, Class<T> type) {
        return new KubernetesSerialization().unmarshal(yaml, type);
    }

    static String json(Object object) {
        return new KubernetesSerialization().asJson(object);
    }
}
