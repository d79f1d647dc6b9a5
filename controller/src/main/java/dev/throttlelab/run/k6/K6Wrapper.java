package dev.throttlelab.run.k6;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.plan.K6Scenario;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Load;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * The module that k6 runs. It imports the user's script and retimes its scenarios, so that one k6 sends the warm-up and
 * the window without a gap. A scenario of its own, which sends nothing, ticks beside them: that shows when they began,
 * which k6 does not record, and how late k6 runs.
 */
record K6Wrapper(K6Script script, Load load) {
    static final String TICKS = "throttlelab_ticks";
    static final long TICK_NANOS = 20_000_000;

    /** The ticks begin this much before the load, so that the probes can be told in time when the window opens. */
    private static final long LEAD_NANOS = 1_000_000_000;

    /** k6's default. With less, it would cut off the slowest requests and leave no record of them. */
    private static final Duration LEAST_GRACE = Duration.ofSeconds(30);

    /** From the first tick. */
    long openingNanos() {
        return LEAD_NANOS + load.warmup().toNanos();
    }

    /** How long an iteration may go on after its scenario has ended. */
    Duration grace() {
        return load.timeout().compareTo(LEAST_GRACE) > 0 ? load.timeout() : LEAST_GRACE;
    }

    String text() {
        ObjectNode plan = JsonNodeFactory.instance.objectNode();
        StringBuilder exports = new StringBuilder();
        for (K6Scenario scenario : script.scenarios()) {
            String export = "throttlelabIteration" + plan.size();
            time(scenario, plan.putObject(scenario.name()).put("exec", export));
            exports.append(
                    "export const " + export + " = marked(script[" + new TextNode(scenario.function()) + "]);\n");
        }
        // Its one user is made on demand, after the script's, whose numbers thus stay as they are.
        plan.putObject(TICKS)
                .put("executor", "constant-arrival-rate")
                .put("exec", "throttlelabTick")
                .put("rate", 1)
                .put("timeUnit", duration(TICK_NANOS))
                .put(
                        "duration",
                        duration(openingNanos()
                                + (script.isTimed() ? load.duration().toNanos() : 0)))
                .put("preAllocatedVUs", 0)
                .put("maxVUs", 1);
        // In an archive, a module from standard input has no folder to import from.
        return "import * as script from " + new TextNode(script.file().toUri().toString()) + ";\n"
                + "const plan = " + plan + ";\n"
                + Uncheck.get(() -> IOUtils.resourceToString("/dev/throttlelab/run/k6/wrapper.js", UTF_8))
                + exports;
    }

    private void time(K6Scenario scenario, ObjectNode options) {
        // One that begins later in the script has no warm-up.
        boolean warms = scenario.startNanos() == 0 && !load.warmup().isZero();
        options.put("startTime", duration(warms ? LEAD_NANOS : openingNanos() + scenario.startNanos()))
                .put("gracefulStop", duration(grace().toNanos()));
        switch (scenario.pace()) {
            case ARRIVALS -> options.put("executor", "ramping-arrival-rate").put("startRate", 0);
            case USERS ->
                options.put("executor", "ramping-vus")
                        .put("startVUs", 0)
                        .put("gracefulRampDown", duration(grace().toNanos()));
            case ITERATIONS -> {
                return;
            }
        }
        ArrayNode stages = options.putArray("stages");
        if (warms) {
            double level = Math.ceil(scenario.stages().stream()
                    .mapToDouble(Stage::meanRate)
                    .filter(rate -> rate > 0)
                    .findFirst()
                    .orElseThrow());
            long half = load.warmup().toNanos() / 2;
            add(stages, new Stage(0, level, half));
            add(stages, new Stage(level, level, load.warmup().toNanos() - half));
        }
        addWindow(scenario, stages);
    }

    /** A search lengthens a window. A script that holds its level then holds it longer, and any other is repeated. */
    private void addWindow(K6Scenario scenario, ArrayNode stages) {
        long window = load.duration().toNanos();
        List<Stage> own = scenario.stages();
        if (script.holds()) {
            add(stages, new Stage(own.get(0).toRate(), own.get(0).toRate(), window));
            return;
        }
        own.forEach(stage -> add(stages, stage));
        for (long cycle = 1; cycle < window / script.lengthNanos(); cycle++) {
            add(stages, new Stage(0, 0, script.lengthNanos() - scenario.endNanos() + scenario.startNanos()));
            own.forEach(stage -> add(stages, stage));
        }
    }

    /** A stage of k6's ramps from where the last one ended, so a jump is a stage without a length. */
    private static void add(ArrayNode stages, Stage stage) {
        if (stage.durationNanos() == 0) {
            return;
        }
        long level = stages.path(stages.size() - 1).path("target").asLong(0);
        if (level != (long) stage.fromRate()) {
            stages.addObject().put("target", (long) stage.fromRate()).put("duration", "0s");
        }
        stages.addObject().put("target", (long) stage.toRate()).put("duration", duration(stage.durationNanos()));
    }

    private static String duration(long nanos) {
        return nanos + "ns";
    }
}
