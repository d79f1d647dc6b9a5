package dev.throttlelab.starter;

import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.starter.recording.RecordedRequests;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;

/** Plans from recordings, as {@code check} reads them once each variable holds its own name. */
abstract class RecordingFixture extends StarterFixture {
    StarterPlan.Surroundings with(RecordedRequests recording) {
        return new StarterPlan.Surroundings(
                folder.resolve("plan.yaml"), environment, image -> Optional.empty(), recording);
    }

    StarterPlan plan(Path file) {
        RecordedRequests recording = RecordedRequests.read(file, null);
        StarterPlan plan = StarterPlan.ofCommand(List.of("python3 svc.py"), with(recording));
        recording.variables().keySet().forEach(name -> environment.put(name, "<" + name + ">"));
        return plan;
    }

    Load load(Path file) {
        return cells(plan(file)).get(0).load();
    }

    static Map<String, String> headers(Load.Request request) {
        return SecretText.values(request.headers());
    }

    /** The method, path and body, with {@code <name>} where the driver fills in a value. */
    static String sent(Load.Request request) {
        String text = request.method() + " " + request.path()
                + (request.body() == null ? "" : " " + request.body().value());
        return Placeholders.PATTERN
                .matcher(text)
                .replaceAll(
                        found -> Matcher.quoteReplacement(found.group(1) == null ? "{{" : "<" + found.group(1) + ">"));
    }
}
