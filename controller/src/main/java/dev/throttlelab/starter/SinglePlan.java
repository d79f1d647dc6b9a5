package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** The plan for one image or one command. */
final class SinglePlan {
    private static final int GUESSED_PORT = 8080;
    private static final int RECORDED_SECONDS = 60;

    private SinglePlan() {}

    static String text(TargetDraft target, StarterPlan.Surroundings here) {
        List<Integer> exposed = target.config.ports();
        List<Integer> set = HttpPorts.setIn("PORT=" + target.env.getOrDefault("PORT", "") + " " + target.commandLine());
        requireHttp(target.image.isEmpty() ? target.command.get(0) : target.image, set.isEmpty() ? exposed : set);
        // This may move an option out of the command, so it comes before anything is printed.
        Optional<RuntimeAxis> axis = RuntimeAxis.of(target);

        PlanText plan = new PlanText();
        plan.comment(0, "What does a CPU limit do to this service's tail latency?");
        plan.value(0, "name", target.name);
        plan.line(0, "target:", "");
        plan.value(1, "image", target.image);
        plan.values(1, "entrypoint", target.entrypoint);
        plan.values(1, "command", target.command);
        plan.value(1, "workdir", target.workdir);
        Optional<Integer> port = HttpPorts.choose(set.isEmpty() ? exposed : set, set);
        if (port.isPresent()) {
            plan.line(
                    1,
                    "port: " + port.get(),
                    exposed.size() > 1 ? "it exposes " + StringUtils.join(exposed, ", ") : "");
        } else if (target.image.isEmpty()) {
            plan.line(1, "# port: 8080", "without it, the command must listen on the port in the variable PORT");
        } else {
            plan.line(1, "port: " + GUESSED_PORT, "a guess: the image exposes none");
        }
        plan.line(1, "# ready: /health", "without it, the service is ready once its port accepts");
        env(plan, target, axis);
        if (!target.image.isEmpty()) {
            plan.line(1, "# services:", "started fresh for each trial, in this order, outside the quota");
            plan.line(1, "#   cache: {image: 'redis:7', port: 6379}", "reached as cache:6379");
        }
        plan.line(0, "limits:", "");
        plan.line(1, "cpus: [0.5, 1]", "a list is an axis: each value is measured");
        return plan
                + here.load(
                        "load",
                        RECORDED_SECONDS,
                        port.filter(HttpPorts::usuallyTakesTls).isPresent());
    }

    static void requireHttp(String imageOrProgram, List<Integer> ports) {
        if (HttpPorts.speaksNoHttp(imageOrProgram, ports, "")) {
            throw new BadPlanException(HttpPorts.shortName(imageOrProgram)
                    + " does not answer HTTP, so it cannot take the load. To measure it behind the service that uses it,"
                    + " give the file that has both: throttlelab init compose.yaml");
        }
    }

    private static void env(PlanText plan, TargetDraft target, Optional<RuntimeAxis> axis) {
        Optional<RuntimeAxis> varied = axis.filter(tried -> !tried.values().isEmpty());
        varied.ifPresent(tried -> target.env.remove(tried.variable()));
        if (target.env.isEmpty() && varied.isEmpty()) {
            plan.line(1, "# env:", "");
            plan.line(1, "#   API_KEY: ${API_KEY}", "read from your environment, and never stored");
        } else {
            plan.line(1, "env:", "");
        }
        target.env.forEach((name, value) ->
                plan.line(2, PlanText.quoted(name) + ": " + PlanText.quoted(PlanText.literal(value)), ""));
        if (varied.isPresent()) {
            RuntimeAxis tried = varied.get();
            plan.comment(2, "An axis, with today's value first. " + tried.comment());
            plan.line(2, PlanText.quoted(tried.variable()) + ": " + PlanText.list(tried.values()), "");
        } else {
            axis.ifPresent(advice -> plan.comment(1, advice.comment()));
        }
    }
}
