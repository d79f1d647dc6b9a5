package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.ImageConfig;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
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
     */
    public record Surroundings(
            Path planFile, Map<String, String> environment, Function<String, Optional<ImageConfig>> localImages) {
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
        return checked(SinglePlan.text(target) + template("load"), here);
    }

    public static StarterPlan ofCommand(List<String> arguments, Surroundings here) {
        return checked(SinglePlan.text(CommandImporter.read(arguments, here)) + template("load"), here);
    }

    /** From the files of one Compose project, or from Kubernetes manifests. */
    public static StarterPlan ofFiles(List<Path> files, @Nullable String service, Surroundings here) {
        return checked(StackPlan.text(files, service, here), here);
    }

    private static StarterPlan checked(String text, Surroundings here) {
        try {
            PlanReader.read(text, here.planFile(), List.of(), here.environment());
            return new StarterPlan(text, List.of());
        } catch (BadPlanException e) {
            return new StarterPlan(text, String.valueOf(e.getMessage()).lines().toList());
        }
    }

    static String template(String part) {
        return Uncheck.get(
                () -> IOUtils.resourceToString("/dev/throttlelab/starter/" + part + ".yaml", StandardCharsets.UTF_8));
    }
}
