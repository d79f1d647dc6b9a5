package dev.throttlelab.log;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * What the log must not show of a plan. A log is passed on to others, so besides the plan's secrets it hides header and
 * environment values that are written out, although the run's folder stores those.
 */
final class PlanSecrets {
    /** Hiding a shorter value, such as {@code 1} or {@code 8080}, would garble unrelated text. */
    private static final int MIN_LENGTH = 6;

    private PlanSecrets() {}

    static Secrets of(Plan plan) {
        Map<String, String> placeholders = new HashMap<>();
        plan.cells().stream()
                .flatMap(PlanSecrets::headersAndVariables)
                .distinct()
                .forEach(values -> values.forEach((name, text) ->
                        // The second form is the credential in a header such as "Bearer TOKEN".
                        Stream.of(text.value(), StringUtils.substringAfterLast(text.value(), ' '))
                                .filter(value -> value.length() >= MIN_LENGTH)
                                .forEach(value -> placeholders.put(value, "<" + name + ">"))));
        return new Secrets(placeholders, Map.of()).and(plan.secrets());
    }

    private static Stream<Map<String, SecretText>> headersAndVariables(Cell cell) {
        Stream.Builder<Map<String, SecretText>> all = Stream.builder();
        cell.load().setup().forEach(request -> all.add(request.headers()));
        cell.load().requests().forEach(request -> all.add(request.headers()));
        for (Service service : cell.services()) {
            if (service.source() instanceof Target.Image image) {
                all.add(image.env());
            } else if (service.source() instanceof Target.Command command) {
                all.add(command.env());
            } else if (service.source() instanceof Target.Compose compose) {
                all.add(compose.env());
            }
        }
        return all.build();
    }
}
