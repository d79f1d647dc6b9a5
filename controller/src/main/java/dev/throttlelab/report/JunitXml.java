package dev.throttlelab.report;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.report.section.AnswerSection;
import dev.throttlelab.report.section.GoalOutcomes;
import dev.throttlelab.report.section.RunDocument;
import dev.throttlelab.report.section.TailSection;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.TerminalText;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** JUnit XML for CI servers: a case for each goal, answer and verdict. What could not be measured is an error. */
final class JunitXml {
    private JunitXml() {}

    private enum Result {
        PASSED,
        FAILURE,
        ERROR,
        SKIPPED
    }

    /** A cell's cases share the time of its trials. Answers and verdicts take none, so that the times add up. */
    private record Case(String group, String name, Result result, String message, List<String> output, double millis) {
        Case(String group, String name, Result result, String message) {
            this(group, name, result, message, List.of(), 0);
        }
    }

    static String render(Report report) {
        Summary summary = report.summary();
        Map<String, Long> millis = report.run().trials().stream()
                .collect(Collectors.groupingBy(
                        trial -> trial.cell().id(), Collectors.summingLong(Trial::elapsedMillis)));
        List<Case> cases = new ArrayList<>();
        summary.cells().forEach(cell -> cases.addAll(casesOf(summary, cell, millis.getOrDefault(cell.id(), 0L))));
        for (Answer answer : summary.answers()) {
            Result result = summary.accepts(answer) ? Result.PASSED : Result.FAILURE;
            cases.add(new Case(
                    AnswerSection.subject(answer), "has an answer", result, String.join("\n", answer.explanation())));
        }
        if (summary.comparison() != null) {
            cases.addAll(casesOf(summary.comparison()));
        }
        return suite(summary.name() + (summary.predicted() ? " (" + RunDocument.PREDICTED + ")" : ""), cases);
    }

    static String render(Comparison comparison) {
        return suite(comparison.candidate() + " against " + comparison.base(), casesOf(comparison));
    }

    private static List<Case> casesOf(Summary summary, CellSummary cell, double millis) {
        List<String> tail = TailSection.describe(cell);
        boolean measured = summary.couldMeasure(cell);
        String problem = cell.status() == Status.VALID
                ? "no request succeeded"
                : cell.status().word() + ": " + String.join("\n", cell.reasons());
        // A search tries values that miss its goals on purpose; its answers are its cases.
        if (cell.goals().isEmpty() || !summary.answers().isEmpty()) {
            String name = summary.predicted() ? "predicted" : "measured";
            return List.of(new Case(
                    cell.id(), name, measured ? Result.PASSED : Result.ERROR, measured ? "" : problem, tail, millis));
        }
        List<Case> cases = new ArrayList<>();
        for (GoalResult goal : cell.goals()) {
            Result result = !measured ? Result.ERROR : goal.met() ? Result.PASSED : Result.FAILURE;
            String message = measured ? GoalOutcomes.describe(cell, goal) : problem;
            cases.add(new Case(
                    cell.id(),
                    goal.goal(),
                    result,
                    message,
                    tail,
                    millis / cell.goals().size()));
        }
        return cases;
    }

    private static List<Case> casesOf(Comparison comparison) {
        String name = "no regression";
        List<Case> cases = new ArrayList<>();
        for (CellVerdict cell : comparison.cells()) {
            Result result = switch (cell.verdict()) {
                case REGRESSED -> Result.FAILURE;
                case INCONCLUSIVE -> Result.SKIPPED;
                case IMPROVED, UNCHANGED -> Result.PASSED;
            };
            cases.add(new Case(cell.id(), name, result, cell.verdict().word() + ": " + cell.explanation()));
        }
        comparison.unmeasured().forEach(id -> cases.add(new Case(id, name, Result.ERROR, "could not be measured")));
        return cases.isEmpty() ? List.of(new Case("all", name, Result.ERROR, "no cells match")) : cases;
    }

    /** StAX escapes markup but writes characters that XML forbids; {@link TerminalText} escapes all of those. */
    private static String suite(String name, List<Case> cases) {
        List<Result> results = cases.stream().map(Case::result).toList();
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            start(xml, 0, "testsuites");
            start(xml, 1, "testsuite");
            xml.writeAttribute("name", TerminalText.line(name));
            xml.writeAttribute("tests", Integer.toString(cases.size()));
            xml.writeAttribute("failures", Integer.toString(Collections.frequency(results, Result.FAILURE)));
            xml.writeAttribute("errors", Integer.toString(Collections.frequency(results, Result.ERROR)));
            xml.writeAttribute("skipped", Integer.toString(Collections.frequency(results, Result.SKIPPED)));
            xml.writeAttribute(
                    "time", seconds(cases.stream().mapToDouble(Case::millis).sum()));
            for (Case each : cases) {
                write(xml, each);
            }
            end(xml, 1);
            end(xml, 0);
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        return text + "\n";
    }

    private static void write(XMLStreamWriter xml, Case test) throws XMLStreamException {
        start(xml, 2, "testcase");
        xml.writeAttribute("classname", TerminalText.line(test.group()));
        xml.writeAttribute("name", TerminalText.line(test.name()));
        xml.writeAttribute("time", seconds(test.millis()));
        String message = TerminalText.lines(test.message());
        List<String> output = new ArrayList<>(test.output());
        if (test.result() == Result.PASSED) {
            output.add(0, message);
        } else {
            start(xml, 3, test.result().name().toLowerCase(Locale.ROOT));
            xml.writeAttribute("message", message.lines().findFirst().orElse(""));
            xml.writeCharacters(message);
            xml.writeEndElement();
        }
        start(xml, 3, "system-out");
        xml.writeCharacters(TerminalText.lines(String.join("\n", output).strip()));
        xml.writeEndElement();
        end(xml, 2);
    }

    private static void start(XMLStreamWriter xml, int depth, String element) throws XMLStreamException {
        xml.writeCharacters("\n" + "  ".repeat(depth));
        xml.writeStartElement(element);
    }

    private static void end(XMLStreamWriter xml, int depth) throws XMLStreamException {
        xml.writeCharacters("\n" + "  ".repeat(depth));
        xml.writeEndElement();
    }

    private static String seconds(double millis) {
        return String.format(Locale.ROOT, "%.3f", millis / 1000);
    }
}
