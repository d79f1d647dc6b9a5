package dev.throttlelab.starter;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.starter.recording.Marks;
import dev.throttlelab.starter.recording.RecordedRequests;
import dev.throttlelab.starter.recording.RecordedRequests.Step;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The {@code load} of a plan, from a recording. */
final class RecordedLoad {
    private static final int REQUESTS_PER_SECOND = 30;

    private final PlanText plan = new PlanText();
    private final List<Step> steps;

    /** The headers that every request has. */
    private final Map<String, String> common = new LinkedHashMap<>();

    private RecordedLoad(List<Step> steps) {
        this.steps = steps;
        if (steps.size() > 1) {
            common.putAll(steps.get(0).headers());
            steps.forEach(step -> common.entrySet().retainAll(step.headers().entrySet()));
        }
    }

    static String text(RecordedRequests recording, int seconds) {
        return new RecordedLoad(recording.steps()).write(recording, seconds);
    }

    private String write(RecordedRequests recording, int seconds) {
        recording.variables().forEach((name, meaning) -> plan.comment(0, name + " must hold " + meaning + "."));
        if (!common.isEmpty()) {
            plan.line(0, "x-headers: &headers", "");
            common.forEach((name, value) -> text(1, PlanText.quoted(name), value));
        }
        plan.line(0, "load:", "");
        if (recording.isJourney()) {
            BigDecimal rate = BigDecimal.valueOf(REQUESTS_PER_SECOND)
                    .divide(BigDecimal.valueOf(steps.size()), new MathContext(2));
            plan.line(1, "rate: " + rate.toPlainString(), "journeys begun a second: set that of your own traffic");
        } else {
            plan.line(1, "rate: " + REQUESTS_PER_SECOND, "requests a second: set that of your own traffic");
        }
        plan.line(1, "duration: " + seconds + "s", "");
        plan.line(1, "warmup: auto", "until CPU per request has settled");
        plan.line(1, "max_warmup: 1m", "");
        values();
        if (recording.isJourney()) {
            plan.line(1, "journeys:", "");
            plan.value(2, "- name", recording.name());
            plan.line(3, "steps:", "");
        } else {
            plan.line(1, "requests:", "an even mix, in no order: give each a weight, and move a login to setup");
        }
        steps.forEach(step -> step(recording.isJourney() ? 4 : 2, step));
        return plan.toString();
    }

    private void values() {
        List<String> escaped = steps.stream()
                .flatMap(step -> Stream.of(step.path(), step.body()))
                .flatMap(Marks::escapedVariables)
                .distinct()
                .toList();
        if (!escaped.isEmpty()) {
            plan.line(1, "values:", "read from your environment, and escaped to suit their place");
            escaped.forEach(name -> plan.line(2, name + ": {secret: '${" + name + "}'}", ""));
        }
    }

    private void step(int depth, Step step) {
        if (!step.think().isZero()) {
            plan.line(depth, "- think: " + step.think().toMillis() + "ms", "");
        }
        plan.value(depth, "- name", step.name());
        int inner = depth + 1;
        if (!step.method().equals("GET")) {
            text(inner, "method", step.method());
        }
        text(inner, "path", step.path());
        headers(inner, step.headers());
        if (!step.body().isEmpty()) {
            text(inner, "body", step.body());
        }
        if (step.expect() != null) {
            plan.line(inner, "expect: " + step.expect(), "");
        }
        if (!step.captures().isEmpty()) {
            plan.line(inner, "capture:", "");
            step.captures().forEach((name, capture) -> plan.line(inner + 1, name + ": " + place(capture), ""));
        }
    }

    private static String place(Capture capture) {
        String where = PlanText.quoted(PlanText.literal(capture.where()));
        if (capture.part() != null) {
            return "{header: " + where + ", pattern: " + PlanText.quoted(PlanText.literal(capture.part())) + "}";
        }
        return capture.kind() == Capture.Kind.PATTERN ? "{pattern: " + where + "}" : where;
    }

    private void headers(int depth, Map<String, String> headers) {
        if (headers.size() > common.size()) {
            plan.line(depth, "headers:", "");
            if (!common.isEmpty()) {
                plan.line(depth + 1, "<<: *headers", "");
            }
            headers.forEach((name, value) -> {
                if (!common.containsKey(name)) {
                    text(depth + 1, PlanText.quoted(name), value);
                }
            });
        } else if (!common.isEmpty()) {
            plan.line(depth, "headers: *headers", "");
        }
    }

    private void text(int depth, String key, String marked) {
        plan.line(depth, key + ": " + PlanText.quoted(Marks.planText(marked)), "");
    }
}
