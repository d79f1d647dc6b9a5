package dev.throttlelab.watch;

import dev.throttlelab.store.result.Watched;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits that a watch names, and what the model expects under those and others. */
record LimitAdvice(@Nullable Double smallestCpus, @Nullable Double recommendedCpus, List<Watched.WhatIf> whatIf) {
    static final LimitAdvice NONE = new LimitAdvice(null, null, List.of());

    static LimitAdvice of(WhatIfModel model, WatchQuestions questions) {
        double smallest = model.smallestCpus(questions.maxDelay().toNanos() / 1e6);
        double recommended = model.recommendedCpus(smallest);
        Stream<Double> limits = questions.limits().isEmpty()
                ? Stream.concat(model.usualLimits().stream(), Stream.of(smallest, recommended))
                : questions.limits().stream();
        return new LimitAdvice(smallest, recommended, predict(model, limits));
    }

    /** Names no limit, and predicts only those that the user asked about. */
    static LimitAdvice askedOnly(WhatIfModel model, WatchQuestions questions) {
        return new LimitAdvice(null, null, predict(model, questions.limits().stream()));
    }

    private static List<Watched.WhatIf> predict(WhatIfModel model, Stream<Double> limits) {
        return model.at(limits.distinct().sorted().toList());
    }
}
