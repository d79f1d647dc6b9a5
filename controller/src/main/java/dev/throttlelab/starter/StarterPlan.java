package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.ImageConfig;
import dev.throttlelab.starter.recording.RecordedRequests;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A first plan.
 *
 * @param todo the problems for which {@code check} would refuse the plan
 */
public record StarterPlan(String text, List<String> todo) {
    /**
     * What a plan depends on besides its source.
     *
     * @param planFile where the plan will be, since its relative paths start there
     * @param localImages describes an image if it is on this machine
     * @param recording the requests to send, in place of a placeholder
     */
    public record Surroundings(
            Path planFile,
            Map<String, String> environment,
            Function<String, Optional<ImageConfig>> localImages,
            @Nullable RecordedRequests recording) {
        /** A template, with the recording's load for so many seconds in place of its own. */
        String load(String template, int seconds, boolean tls) {
            String text = template(template);
            String load = recording == null
                    ? text
                    : RecordedLoad.text(recording, seconds) + text.substring(text.indexOf("repetitions:"));
            return tls ? load.replaceFirst("(?m)^load:\n", "load:\n  tls: {insecure: true}\n") : load;
        }

        Optional<ImageConfig> localImage(String image) {
            return image.matches("\\w[\\w.:/@-]*") ? localImages.apply(image) : Optional.empty();
        }

        String relative(Path path) {
            return planFile.toAbsolutePath()
                    .normalize()
                    .resolveSibling("")
                    .relativize(path)
                    .toString();
        }
    }

    public static StarterPlan builtIn() {
        return new StarterPlan(template("built-in") + template("load"), List.of());
    }

    /** {@code inspect} is not asked about an image whose name rules it out. */
    public static StarterPlan ofImage(String image, Function<String, ImageConfig> inspect, Surroundings here) {
        SinglePlan.requireHttp(image, List.of());
        TargetDraft target = new TargetDraft(HttpPorts.shortName(image), image, inspect.apply(image));
        return checked(SinglePlan.text(target, here), here);
    }

    public static StarterPlan ofCommand(List<String> arguments, Surroundings here) {
        return checked(SinglePlan.text(CommandImporter.read(arguments, here), here), here);
    }

    /** From the files of one Compose project, or from Kubernetes manifests. */
    public static StarterPlan ofFiles(List<Path> files, @Nullable String service, Surroundings here) {
        return checked(StackPlan.text(files, service, here), here);
    }

    private static StarterPlan checked(String text, Surroundings here) {
        List<String> todo = new ArrayList<>();
        Map<String, String> environment = new HashMap<>(here.environment());
        if (here.recording() != null) {
            here.recording().variables().forEach((name, meaning) -> {
                if (environment.putIfAbsent(name, name) == null) {
                    todo.add("export " + name + " with " + meaning);
                }
            });
        }
        try {
            PlanReader.read(text, here.planFile(), List.of(), environment);
        } catch (BadPlanException e) {
            todo.addAll(String.valueOf(e.getMessage()).lines().toList());
        }
        return new StarterPlan(text, todo);
    }

    private static String template(String part) {
        return Uncheck.get(
                () -> IOUtils.resourceToString("/dev/throttlelab/starter/" + part + ".yaml", StandardCharsets.UTF_8));
    }
}
