package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.RuntimeFault;
import java.util.List;
import java.util.function.Supplier;

/** Keeps a plan's secrets, and what one trial's setup captured, out of that trial's failure messages and logs. */
final class SecretRedactor {
    private Secrets known;
    private boolean mayHaveUnknownSecret;
    private boolean capturesUnderLoad;

    SecretRedactor(Secrets secrets) {
        this.known = secrets;
    }

    /**
     * Runs a driver's setup. If that fails after it may have captured something, the logs cannot be redacted. Nor can they
     * once a load has begun that captures values itself, since those never leave the driver.
     */
    void setUp(Cell cell, Supplier<LoadOrder.Captured> setup) {
        List<Load.Request> requests = cell.load().setup();
        int before = cell.replicas() > 1 ? requests.size() : Math.max(0, requests.size() - 1);
        mayHaveUnknownSecret = requests.stream()
                .limit(before)
                .anyMatch(request -> !request.captures().isEmpty());
        setup.get().nameByValue().forEach((value, name) -> known = known.with(value, "{{" + name + "}}"));
        DiagnosticLog.hide(known);
        mayHaveUnknownSecret = false;
        capturesUnderLoad = cell.load().setupEvery() != null
                || cell.load().requests().stream()
                        .anyMatch(step -> !step.captures().isEmpty());
    }

    String redact(String text) {
        return known.redact(text);
    }

    TrialOutcome failed(List<String> reasons, String logs) {
        return mayHaveUnknownSecret || capturesUnderLoad
                ? new TrialOutcome.Failed(
                        reasons.stream()
                                .map(RuntimeFault::withoutLogExcerpt)
                                .map(known::redact)
                                .toList(),
                        "The log is withheld: "
                                + (capturesUnderLoad
                                        ? "it may hold a secret that a step or a repeated setup captured.\n"
                                        : "the setup failed after it may have captured a secret.\n"))
                : new TrialOutcome.Failed(reasons.stream().map(known::redact).toList(), known.redact(logs));
    }
}
