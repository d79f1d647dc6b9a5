package dev.throttlelab.cli;

import dev.throttlelab.analysis.trial.SessionWarnings;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.TerminalText;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** What {@code check} says of a plan's journeys, which are the same in every cell. */
final class JourneyNotes {
    private JourneyNotes() {}

    static List<String> of(Plan plan) {
        List<Load> loads = plan.cells().stream().map(Cell::load).toList();
        List<Journey> journeys = loads.get(0).journeys();
        if (journeys.isEmpty()) {
            return List.of();
        }
        List<String> lines = new ArrayList<>();
        lines.add(rate(loads));
        double weights = journeys.stream().mapToDouble(Journey::weight).sum();
        journeys.forEach(journey -> lines.add("  " + TerminalText.line(journey.name()) + ": "
                + NumberFormats.count(journey.steps().size(), "request")
                + (journey.thinkTime().isZero() ? "" : " and " + Units.duration(journey.thinkTime()) + " of think time")
                + (journeys.size() == 1
                        ? ""
                        : ", in " + NumberFormats.percent(journey.weight() / weights) + " of journeys")));
        loads.stream()
                .flatMap(load -> SessionWarnings.shortWarmup(load).stream())
                .findFirst()
                .ifPresent(warning -> lines.add("Warning: " + warning.message()));
        return lines;
    }

    private static String rate(List<Load> loads) {
        DoubleSummaryStatistics rates =
                loads.stream().mapToDouble(Load::requestRate).summaryStatistics();
        return "The rate counts journeys, which send " + NumberFormats.brief(rates.getMin())
                + (rates.getMin() == rates.getMax() ? "" : " to " + NumberFormats.brief(rates.getMax()))
                + " requests per second:";
    }
}
