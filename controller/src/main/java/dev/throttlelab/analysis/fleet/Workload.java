package dev.throttlelab.analysis.fleet;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.fleet.Standing.Advice;
import dev.throttlelab.analysis.fleet.Standing.Withheld;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The replicas of one workload, the most harmed first. They share a manifest, so they get one limit. */
public record Workload(String name, @JsonIgnore List<Standing> replicas) {
    public Standing worst() {
        return replicas.get(0);
    }

    @JsonProperty
    public WatchVerdict verdict() {
        return worst().verdict();
    }

    /** The ids of its replicas' cells. */
    @JsonProperty
    public List<String> cells() {
        return replicas.stream().map(Standing::name).toList();
    }

    /** The highest limit that a replica needs. An idle replica has no say, and one whose need is hidden withholds it. */
    public Advice advice() {
        List<Advice> working = replicas.stream()
                .map(Standing::advice)
                .filter(advice -> advice.withheld() != Withheld.TOO_LITTLE_WORK)
                .toList();
        return working.stream()
                .filter(advice -> advice.cpus() == null)
                .findFirst()
                .or(() -> working.stream().max(Comparator.comparing(advice -> Objects.requireNonNull(advice.cpus()))))
                .orElse(worst().advice());
    }

    @JsonProperty
    public @Nullable Double recommendedCpus() {
        return advice().cpus();
    }

    /** By how much the limits of its running replicas exceed that one. */
    @JsonProperty
    public double spareCpus() {
        Double recommended = recommendedCpus();
        if (recommended == null) {
            return 0;
        }
        return NumberFormats.tidy(replicas.stream()
                .filter(replica -> !replica.gone())
                .mapToDouble(replica -> Math.max(0, Objects.requireNonNullElse(replica.cpus(), 0.0) - recommended))
                .sum());
    }
}
