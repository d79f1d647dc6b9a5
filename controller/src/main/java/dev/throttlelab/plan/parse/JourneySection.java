package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.parse.keys.JourneyKeys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.RequestKeys;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads {@code load.journeys} and checks its shape. {@link RequestRules} checks each step as a request. */
final class JourneySection {
    private static final String KEY = LoadKeys.JOURNEYS.name();

    private JourneySection() {}

    /** The steps of one journey that are not pauses. */
    static List<Settings> requestsOf(Settings journey) {
        return journey.list(JourneyKeys.STEPS).stream()
                .filter(step -> !isPause(step))
                .toList();
    }

    /** Those of all journeys in turn, each with its journey's weight. */
    static List<Settings> requests(Settings cell) {
        List<Settings> requests = new ArrayList<>();
        for (Settings journey : cell.list(LoadKeys.JOURNEYS)) {
            for (Settings step : requestsOf(journey)) {
                Settings weighted = step.copy();
                weighted.put(RequestKeys.WEIGHT.name(), requireNonNull(journey.value(JourneyKeys.WEIGHT.name())));
                requests.add(weighted);
            }
        }
        return requests;
    }

    /** Their steps name positions in {@link #requests}. */
    static List<Journey> journeys(Settings cell) {
        List<Journey> journeys = new ArrayList<>();
        int position = 0;
        for (Settings journey : cell.list(LoadKeys.JOURNEYS)) {
            List<LoadOrder.Step> steps = new ArrayList<>();
            long thinkNanos = 0;
            for (Settings step : journey.list(JourneyKeys.STEPS)) {
                Duration pause = step.find(RequestKeys.THINK);
                if (pause != null) {
                    thinkNanos += pause.toNanos();
                } else {
                    steps.add(new LoadOrder.Step(position++, thinkNanos));
                    thinkNanos = 0;
                }
            }
            journeys.add(
                    new Journey(name(journey, journeys.size()), journey.get(JourneyKeys.WEIGHT), List.copyOf(steps)));
        }
        return List.copyOf(journeys);
    }

    /** A window that opened sooner would hold less load than the rate says. */
    static void lengthenDefaultWarmup(Settings cell) {
        Duration needed = Journey.warmupFor(journeys(cell));
        if (!cell.isWritten(LoadKeys.WARMUP) && needed.compareTo(cell.get(LoadKeys.WARMUP)) > 0) {
            cell.put(
                    LoadKeys.WARMUP.name(),
                    new ParsedValue<>(needed, Units.duration(needed), SourceLocation.DEFAULT, false));
        }
    }

    static void check(Settings cell, ProblemList problems) {
        Set<String> stepNames = new HashSet<>();
        requests(cell).stream()
                .filter(step -> step.find(RequestKeys.NAME) != null)
                .forEach(step -> stepNames.add(step.text(RequestKeys.NAME.name())));
        Set<String> names = new HashSet<>();
        List<Settings> journeys = cell.list(LoadKeys.JOURNEYS);
        for (int i = 0; i < journeys.size(); i++) {
            Settings journey = journeys.get(i);
            String name = name(journey, i);
            if (!journey.isInvalid(JourneyKeys.NAME) && (!names.add(name) || stepNames.contains(name))) {
                problems.add(
                        journey.origin(JourneyKeys.NAME),
                        KEY + ": " + (stepNames.contains(name) ? "a journey and a step" : "two journeys")
                                + " are named " + Spelling.quote(name) + "; rename one");
            }
            if (!journey.isInvalid(JourneyKeys.STEPS)) {
                checkSteps(journey, Spelling.quote(name), problems);
            }
        }
    }

    private static void checkSteps(Settings journey, String name, ProblemList problems) {
        List<Settings> steps = journey.list(JourneyKeys.STEPS);
        List<Settings> mixed = steps.stream()
                .filter(step -> isPause(step) && step.written().size() > 1)
                .toList();
        mixed.forEach(step -> problems.add(
                step.origin(RequestKeys.THINK),
                KEY + ".steps: a step is a request or a pause, not both; write {think: "
                        + step.text(RequestKeys.THINK.name()) + "} as a step of its own"));
        if (!mixed.isEmpty()) {
            return;
        }
        if (requestsOf(journey).isEmpty()) {
            problems.add(
                    journey.origin(JourneyKeys.STEPS),
                    KEY + ": " + name
                            + " sends no request; write steps such as [{path: /}, {think: 1s}, {path: /next}]");
            return;
        }
        for (Settings end : List.of(steps.get(0), steps.get(steps.size() - 1))) {
            if (isPause(end)) {
                problems.add(
                        end.origin(RequestKeys.THINK),
                        KEY
                                + ".steps: think must stand between two requests, since the rate alone says when journeys begin; remove it");
            }
        }
    }

    private static boolean isPause(Settings step) {
        return step.isWritten(RequestKeys.THINK);
    }

    private static String name(Settings journey, int position) {
        return journey.find(JourneyKeys.NAME) == null
                ? "journey " + (position + 1)
                : journey.text(JourneyKeys.NAME.name());
    }
}
