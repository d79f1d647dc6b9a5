package dev.throttlelab.plan.parse.keys;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.BadPlanException;
import java.util.Set;

/** What a variable under {@code load.values} is drawn from. How a file is read depends on how the requests use it. */
public interface ValueSource {
    /**
     * The values of a variable, or a {@link dev.throttlelab.plan.BadPlanException}.
     *
     * @param placeholders those of this variable that the plan uses, such as {@code user.id}
     */
    LoadOrder.Values read(String variable, Set<String> placeholders);

    /** Values that have no columns. */
    static ValueSource of(LoadOrder.Values values) {
        return (variable, placeholders) -> {
            for (String placeholder : placeholders) {
                if (!placeholder.equals(variable)) {
                    throw new BadPlanException("{{" + placeholder
                            + "}} names a column, which only a CSV file has; write {{" + variable + "}}");
                }
            }
            return values;
        };
    }
}
