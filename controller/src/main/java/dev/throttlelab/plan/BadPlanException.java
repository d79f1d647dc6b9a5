package dev.throttlelab.plan;

import java.util.List;

/** A plan or a command line that is refused before anything starts. Each problem is one line for the user. */
public final class BadPlanException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BadPlanException(List<String> problems) {
        super(String.join("\n", problems));
    }

    public BadPlanException(String problem) {
        super(problem);
    }
}
