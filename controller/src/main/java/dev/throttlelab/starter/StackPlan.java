package dev.throttlelab.starter;

import dev.throttlelab.input.compose.ComposeOverrides;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.StackService;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.InputFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The plan for Compose files or manifests. It points at the files, and takes only a service's name and port from them,
 * so that it holds no secret and no mount.
 */
final class StackPlan {
    private static final int MAX_BYTES = 16 << 20;
    private static final int RECORDED_SECONDS = 100;

    private static final Pattern COMPOSE = Pattern.compile("(?m)(^|\\A\\s*\\{\\s*)[\"']?(services|include)[\"']?\\h*:");
    private static final Pattern MANIFEST = Pattern.compile("(?m)(^|[{,])\\s*[\"']?kind[\"']?\\h*:");
    private static final Pattern TOP_LEVEL_KIND = Pattern.compile("(?m)^kind\\h*:");
    private static final Pattern SERVICES = Pattern.compile("[\"']?\\b(services|include)[\"']?\\h*:");

    private StackPlan() {}

    static String text(List<Path> given, @Nullable String wanted, StarterPlan.Surroundings here) {
        boolean compose = isCompose(given);
        List<Path> files =
                given.stream().map(file -> file.toAbsolutePath().normalize()).toList();
        files = compose ? ComposeOverrides.withOverride(files) : files;
        List<Candidate> all =
                compose ? ComposeCandidates.read(files, here.environment()) : ManifestCandidates.read(files);
        Candidate loaded = Candidate.choose(all, wanted);

        PlanText plan = new PlanText();
        plan.comment(
                0, "Which service's CPU limit makes the tail? The files run as they are, on data of the run's own.");
        plan.comment(
                0,
                "Today's limits: "
                        + all.stream().map(one -> today(one.service())).collect(Collectors.joining("; ")));
        Path folder = files.get(0).resolveSibling("").getFileName();
        plan.value(0, "name", folder == null ? "" : folder.toString());
        plan.line(0, "target:", "");
        plan.values(
                1,
                compose ? "compose" : "manifests",
                files.stream().map(here::relative).toList());
        plan.line(1, "service: " + PlanText.quoted(PlanText.literal(loaded.name())), "takes the load");
        boolean tls = port(plan, loaded, here);
        return plan + here.load("stack-load", RECORDED_SECONDS, tls);
    }

    /** Only tells the two kinds apart: whether the files are right is for their reader to say. */
    private static boolean isCompose(List<Path> files) {
        String text = files.stream()
                .map(file -> InputFile.read(file, MAX_BYTES).text(file.toString()))
                .collect(Collectors.joining("\n"));
        if (text.isBlank()) {
            throw new BadPlanException(files.get(0) + " is empty");
        }
        if (MANIFEST.matcher(text).find()) {
            return COMPOSE.matcher(text).find() && !TOP_LEVEL_KIND.matcher(text).find();
        }
        if (SERVICES.matcher(text).find()) {
            return true;
        }
        throw new BadPlanException(files.get(0)
                + " is neither a Compose file, which has services, nor a Kubernetes manifest, which has a kind.\n"
                + "For a Helm chart: helm template CHART | throttlelab init -\n"
                + "For a program, give its command: throttlelab init 'python3 svc.py'");
    }

    /** Writes the port unless the files leave no choice, and returns whether it takes HTTPS. */
    private static boolean port(PlanText plan, Candidate loaded, StarterPlan.Surroundings here) {
        StackService service = loaded.service();
        List<Integer> declared = service.published().isEmpty() ? service.ports() : service.published();
        Optional<Integer> port = HttpPorts.choose(declared, loaded.hinted())
                .or(() -> HttpPorts.choose(service.ports(), loaded.hinted()))
                .or(() -> here.localImage(loaded.image()).flatMap(image -> HttpPorts.choose(image.ports(), List.of())));
        if (port.isEmpty()) {
            plan.line(1, "# port: 8080", "needed: the one that it listens on, inside its container");
            return false;
        }
        if (!declared.equals(List.of(port.get()))) {
            plan.line(
                    1, "port: " + port.get(), declared.size() > 1 ? "one of " + StringUtils.join(declared, ", ") : "");
        }
        return HttpPorts.askedBy(loaded.healthCheck())
                .filter(asked -> asked.port() == port.get())
                .map(HttpPorts.Asked::https)
                .orElse(HttpPorts.usuallyTakesTls(port.get()));
    }

    private static String today(StackService service) {
        Limits limits = service.today();
        return service.name() + " " + (limits.cpus() == null ? "no CPU limit" : "cpus " + limits.cpus())
                + (limits.memoryBytes() == null ? "" : ", memory " + Units.size(limits.memoryBytes()));
    }
}
