package dev.throttlelab.input.k6;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.K6Scenario;
import dev.throttlelab.plan.K6Scenario.Pace;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Reads the scenarios from what {@code k6 inspect} prints, in which k6's defaults are null. */
final class K6Options {
    private static final long SECOND = 1_000_000_000;
    private static final Pattern PART = Pattern.compile("([0-9.]+)(ns|µs|ms|s|m|h)");
    private static final Map<String, Long> UNIT_NANOS =
            Map.of("ns", 1L, "µs", 1000L, "ms", 1_000_000L, "s", SECOND, "m", 60 * SECOND, "h", 3600 * SECOND);

    private K6Options() {}

    /** Those that send anything, by name. */
    static List<K6Scenario> scenarios(JsonNode options) {
        List<K6Scenario> scenarios = options.path("scenarios").properties().stream()
                .map(entry -> scenario(entry.getKey(), entry.getValue()))
                .filter(scenario ->
                        scenario.iterations() > 0 || scenario.stages().stream().anyMatch(stage -> stage.peakRate() > 0))
                .sorted(Comparator.comparing(K6Scenario::name))
                .toList();
        if (scenarios.isEmpty()) {
            throw new BadPlanException("the script's scenarios begin no iteration; give one a rate above 0");
        }
        if (options.hasNonNull("executionSegment")) {
            throw new BadPlanException("one k6 sends the whole load; remove the script's option executionSegment");
        }
        if (options.path("rps").asLong() > 0 && scenarios.stream().allMatch(each -> each.pace() == Pace.ARRIVALS)) {
            throw new BadPlanException(
                    "the script's option rps holds requests back for a time that k6 does not record; remove it");
        }
        return scenarios;
    }

    private static K6Scenario scenario(String name, JsonNode options) {
        String executor = options.path("executor").asText();
        long users = options.path("vus").asLong(1);
        long iterations = options.path("iterations").asLong(1);
        return switch (executor) {
            case "constant-arrival-rate" ->
                of(name, options, Pace.ARRIVALS, hold(options.path("rate").asLong(), options), 0);
            case "ramping-arrival-rate" ->
                of(name, options, Pace.ARRIVALS, ramps(options.path("startRate").asLong(0), options), 0);
            case "constant-vus" -> of(name, options, Pace.USERS, hold(users, options), 0);
            case "ramping-vus" ->
                of(name, options, Pace.USERS, ramps(options.path("startVUs").asLong(1), options), 0);
            case "shared-iterations" -> of(name, options, Pace.ITERATIONS, List.of(), iterations);
            case "per-vu-iterations" -> of(name, options, Pace.ITERATIONS, List.of(), users * iterations);
            default ->
                throw new BadPlanException("the scenario " + name + " has the executor " + executor
                        + ", which plans no load of its own; use constant-arrival-rate");
        };
    }

    private static K6Scenario of(String name, JsonNode options, Pace pace, List<Stage> stages, long iterations) {
        return new K6Scenario(
                name,
                pace,
                options.path("exec").asText("default"),
                nanos(options.path("startTime").asText("0s")),
                nanos(options.path("timeUnit").asText("1s")),
                stages,
                iterations);
    }

    private static List<Stage> hold(long level, JsonNode options) {
        return List.of(new Stage(
                (double) level, (double) level, nanos(options.path("duration").asText())));
    }

    /** A stage without a length is a jump, which the next stage starts from. */
    private static List<Stage> ramps(long start, JsonNode options) {
        List<Stage> stages = new ArrayList<>();
        double level = (double) start;
        for (JsonNode stage : options.path("stages")) {
            double target = stage.path("target").asDouble();
            long nanos = nanos(stage.path("duration").asText());
            if (nanos > 0) {
                stages.add(new Stage(level, target, nanos));
            }
            level = target;
        }
        return List.copyOf(stages);
    }

    /** As Go prints a duration, such as {@code 1m30.5s}. */
    private static long nanos(String text) {
        return PART.matcher(text)
                .results()
                .mapToLong(part -> new BigDecimal(part.group(1))
                        .multiply(BigDecimal.valueOf(Objects.requireNonNull(UNIT_NANOS.get(part.group(2)))))
                        .longValue())
                .sum();
    }
}
