package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.RuntimeFault;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a plan's secrets, and what one trial's load captured, out of that trial's failure messages and logs. */
final class SecretRedactor {
    private Secrets known;

    /** Whether a driver may have got secrets that it has not told of. */
    private boolean isBehind;

    /** Why a log may hold a secret that is not known here; null while it cannot. */
    private @Nullable String unknownSecret;

    SecretRedactor(Secrets secrets) {
        this.known = secrets;
    }

    /** Runs a driver's setup, after which its load may begin. What the steps of journeys capture never leaves the driver. */
    LoadOrder.Captured setUp(Cell cell, Supplier<LoadOrder.Captured> setup) {
        Load load = cell.load();
        isBehind = isBehind || !load.setup().isEmpty();
        LoadOrder.Captured captured = setup.get();
        learn(captured);
        isBehind = load.setupEvery() != null || !load.journeys().isEmpty();
        if (load.requests().stream().anyMatch(request -> !request.captures().isEmpty())) {
            unknownSecret = "it may hold a secret that a step captured";
        }
        return captured;
    }

    /** Learns what a failed or repeated setup, or a journey, has got. Call it before the next setup, and after reading a log. */
    void catchUp(Supplier<List<LoadOrder.Captured>> drivers) {
        try {
            if (isBehind) {
                drivers.get().forEach(this::learn);
            }
        } catch (RuntimeFault lost) {
            unknownSecret = "a driver was lost, and with it the tokens and cookies that it had got";
        }
    }

    /** Call it before a k6 script runs, whose tokens and cookies are never known here. */
    void startScript() {
        unknownSecret = "it may hold a secret that the k6 script sent";
    }

    String redact(String text) {
        return known.redact(text);
    }

    /** Runs a step that may refuse the plan in words that hold a secret. */
    <T extends @Nullable Object> T refusing(Supplier<T> step) {
        try {
            return step.get();
        } catch (BadPlanException e) {
            throw new BadPlanException(known.redact(String.valueOf(e.getMessage())));
        }
    }

    TrialOutcome failed(List<String> reasons, String logs) {
        return unknownSecret != null
                ? new TrialOutcome.Failed(
                        reasons.stream()
                                .map(RuntimeFault::withoutLogExcerpt)
                                .map(known::redact)
                                .toList(),
                        "The log is withheld: " + unknownSecret + ".\n")
                : new TrialOutcome.Failed(reasons.stream().map(known::redact).toList(), known.redact(logs));
    }

    private void learn(LoadOrder.Captured captured) {
        captured.nameByValue().forEach((value, name) -> known = known.with(value, "{{" + name + "}}"));
        DiagnosticLog.hide(known);
        if (captured.stepsGotCookies()) {
            unknownSecret = "it may hold a cookie that a step got";
        }
    }
}
