package dev.throttlelab.report.section;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Ranking;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The combinations of a plan's axes by the CPU that they need, or the rate that they bear, and the best one to paste. */
final class RankingSection {
    private RankingSection() {}

    static void write(RunView run, Content out) {
        List<Ranking> rankings = Ranking.of(run.summary().answers());
        for (int i = 0; i < rankings.size(); i++) {
            if (rankings.get(i).best().value() != null) {
                write(run, rankings.get(i), "ranking-" + (i + 1), out);
            }
        }
    }

    private static void write(RunView run, Ranking ranking, String id, Content out) {
        Answer best = ranking.best();
        boolean rate = best.dimension().equals("rate");
        String load =
                ranking.load().isEmpty() ? "" : " at " + String.join(", ", NumberFormats.assignments(ranking.load()));
        Content section = out.section(id, "Best combination" + load);
        section.say(
                Tone.HEADLINE,
                choices(ranking, best) + (rate ? " bears the highest rate: " : " needs the least CPU: ")
                        + AnswerSection.found(run, best) + ".");
        if (ranking.isClose()) {
            section.say(
                    Tone.PLAIN,
                    choices(ranking, ranking.answers().get(1)) + " may be as good: another run could swap them.");
        }
        section.table(ranking.answers())
                .text("combination", answer -> choices(ranking, answer))
                .number(rate ? run.rateUnit() : "CPUs", Answer::value)
                .figure("against the best", answer -> against(best, answer, rate))
                .text("status", answer -> AnswerSection.status(run, answer));
        Answer.Advice advice = best.advice();
        if (advice != null) {
            AnswerSection.lines(advice, section);
        }
    }

    private static @Nullable Entry against(Answer best, Answer answer, boolean rate) {
        if (answer.value() == null) {
            return null;
        }
        double ratio = Math.pow(Ranking.cost(answer) / Ranking.cost(best), rate ? -1 : 1);
        return Entry.figure(String.format(Locale.ROOT, "%+.0f%%", 100 * (ratio - 1)), ratio);
    }

    private static String choices(Ranking ranking, Answer answer) {
        Map<String, Object> own = new LinkedHashMap<>(answer.params());
        own.keySet().removeAll(ranking.load().keySet());
        return String.join(", ", NumberFormats.assignments(own));
    }
}
