package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.runtime.ImageConfig;
import dev.throttlelab.text.TerminalText;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A first plan.
 *
 * @param todo what the user must still do, including anything for which {@code check} would refuse the plan
 */
public record StarterPlan(String text, List<String> todo) {
    private static final int GUESSED_PORT = 8080;

    /**
     * What a plan depends on besides its source.
     *
     * @param planFile where the plan will be, since its relative paths start there
     * @param localImages describes an image if it is on this machine
     */
    public record Surroundings(
            Path planFile,
            Map<String, String> environment,
            int cores,
            Function<String, Optional<ImageConfig>> localImages) {
        Optional<ImageConfig> localImage(String image) {
            return image.matches("\\w[\\w.:/@-]*") ? localImages.apply(image) : Optional.empty();
        }

        String relative(Path path) {
            String relative = planFile.toAbsolutePath()
                    .normalize()
                    .resolveSibling("")
                    .relativize(path)
                    .toString();
            return relative.matches("\\.\\.(/.*)?") ? relative : "./" + relative;
        }
    }

    public static StarterPlan builtIn() {
        return new StarterPlan(template("built-in") + template("load"), List.of());
    }

    public static StarterPlan ofImage(String image, ImageConfig config, Surroundings here) {
        ContainerDraft target = new ContainerDraft(ContainerDraft.repository(image));
        target.image = image;
        target.config = config;
        target.choosePort(List.of(), List.of());
        if (target.port == null) {
            target.port = GUESSED_PORT;
            target.portComment = "a guess: the image exposes none";
        }
        return of(new PlanDraft(target, new PlanVariables()), here);
    }

    public static StarterPlan ofCommand(List<String> arguments, Surroundings here) {
        return of(CommandImporter.read(arguments, here), here);
    }

    /** From the files of one Compose project, or from Kubernetes manifests. */
    public static StarterPlan ofFiles(List<Path> files, @Nullable String service, Surroundings here) {
        List<ConfigNode> documents = files.stream()
                .flatMap(file -> ConfigNode.documents(file).stream())
                .toList();
        if (documents.isEmpty()) {
            throw new BadPlanException(files.get(0) + " is empty");
        }
        if (documents.stream().anyMatch(document -> document.get("kind").isPresent())) {
            return of(ManifestImporter.read(documents, service, here), here);
        }
        if (documents.stream()
                .anyMatch(document -> document.get("services").isMap()
                        || document.get("include").isList())) {
            return of(ComposeImporter.read(documents, service, here), here);
        }
        throw new BadPlanException(files.get(0)
                + " is neither a Compose file, which has services, nor a Kubernetes manifest, which has a kind.\n"
                + "For a Helm chart: helm template CHART | throttlelab init -\n"
                + "For a program, give its command: throttlelab init 'python3 svc.py'");
    }

    /** The name that {@code --service} gives, or the only one that there is. */
    static String choose(String what, @Nullable String wanted, Set<String> names, String where) {
        if (wanted == null ? names.size() == 1 : names.contains(wanted)) {
            return wanted == null ? names.iterator().next() : wanted;
        }
        throw new BadPlanException(TerminalText.line(
                wanted == null
                        ? where + " has " + names.size() + " " + what + "s; say which to measure with --service: "
                                + String.join(", ", names)
                        : where + " has no " + what + " " + Spelling.quote(wanted) + "; "
                                + Spelling.suggest(wanted, names)));
    }

    private static StarterPlan of(PlanDraft draft, Surroundings here) {
        if (draft.target.port == null && !draft.target.image.isEmpty()) {
            draft.todo.add("No port is declared; set target.port, unless the image exposes exactly one.");
        }
        List<String> missing = draft.target.innerHosts().stream()
                .filter(host -> !host.equals(draft.target.name)
                        && draft.services.stream().noneMatch(service -> service.name.equals(host)))
                .toList();
        if (!draft.origin.isEmpty() && !missing.isEmpty()) {
            draft.target.notes.add("Named in env, and not started by this plan: " + String.join(", ", missing)
                    + ". Add those that it needs to services.");
        }
        PlanWriter writer = new PlanWriter(draft, RuntimeAxis.of(draft).orElse(null), here.cores());
        List<String> todo = new ArrayList<>();
        Map<String, String> environment = new HashMap<>(here.environment());
        Map<String, List<String>> namesByCommand = new LinkedHashMap<>();
        for (String name : writer.variables()) {
            String source = draft.variables.describe(name);
            Optional<String> command = draft.variables.command(name);
            if (environment.putIfAbsent(name, draft.variables.standIn(name)) != null) {
                if (!source.equals(ComposeVariables.FROM_SHELL)) {
                    todo.add("Check that " + name + " in your environment is the right value (" + source + ").");
                }
            } else if (command.isPresent()) {
                namesByCommand
                        .computeIfAbsent(command.get(), any -> new ArrayList<>())
                        .add(name);
            } else {
                todo.add("Export " + name + " (" + source + ").");
            }
        }
        namesByCommand.forEach(
                (command, names) -> todo.add("Export " + String.join(", ", names) + " with: " + command));
        draft.todo.stream().map(PlanVariables::shown).forEach(todo::add);
        String load = template("load");
        String text = writer.text(todo)
                + (draft.tls
                        ? load.replace("load:\n", "load:\n  tls: {insecure: true}    # the health check uses HTTPS\n")
                        : load);
        try {
            PlanReader.read(text, here.planFile(), List.of(), environment);
        } catch (BadPlanException e) {
            String.valueOf(e.getMessage()).lines().forEach(problem -> todo.add("Correct " + problem));
        }
        return new StarterPlan(text, todo);
    }

    private static String template(String part) {
        return Uncheck.get(
                () -> IOUtils.resourceToString("/dev/throttlelab/starter/" + part + ".yaml", StandardCharsets.UTF_8));
    }
}
