package dev.throttlelab.diagnostic;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A kind of diagnostic; each subject has an enum of them. Reword freely; but runs store a code's name and its arguments
 * in order, so neither may change once released.
 *
 * <p>{@code {0}} is the first argument. A number has three significant digits unless a style follows: {@code {0,millis}},
 * {@code percent}, {@code plain}, {@code count}, or a noun to count, as in {@code {0,trial}}. "CPUs" after a 1 loses its s.
 * A part in square brackets
 * is left out when an argument in it is null or false; a boolean prints nothing. A template that opens with
 * {@code [At {0}, ]} starts with a capital when that part is left out.
 */
public sealed interface Code extends Worded
        permits TrialCode,
                FindingCode,
                TailCode,
                ModelCode,
                AnswerCode,
                ComparisonCode,
                WatchCode,
                FleetCode,
                ReplayCode,
                K6Code,
                ProfileCode,
                SamplingCode {

    Severity severity();

    String template();

    default Diagnostic with(@Nullable Object... arguments) {
        return new Diagnostic(this, severity(), Arrays.asList(arguments));
    }

    static Stream<Code> all() {
        return Stream.of(Code.class.getPermittedSubclasses())
                .flatMap(subject -> Stream.of(subject.getEnumConstants()))
                .map(Code.class::cast);
    }

    static Code of(String word) {
        String name = word.toUpperCase(Locale.ROOT);
        return all().filter(code -> code.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no diagnostic is called " + word));
    }
}
