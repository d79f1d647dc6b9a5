package dev.throttlelab.starter;

import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.units.Units;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A plan as an importer fills it in. Its text may refer to {@link #variables}. */
final class PlanDraft {
    final ContainerDraft target;
    final PlanVariables variables;

    /** In the order in which they must start. */
    final List<ContainerDraft> services = new ArrayList<>();

    /** What the user must do or decide before the plan measures the right thing. */
    final Set<String> todo = new LinkedHashSet<>();

    /** Keys of {@code limits} other than {@code cpus} and {@code period}. */
    final Map<String, String> limits = new LinkedHashMap<>();

    final List<String> limitNotes = new ArrayList<>();

    /** The {@code kubernetes} section, of text, lists and maps. */
    final Map<String, Object> kubernetes = new LinkedHashMap<>();

    /** What it was made from, in words; empty for an image or a command. */
    String origin = "";

    /** The limit that the source sets. */
    @Nullable
    CpuLimit cpus;

    Duration period = Limits.DEFAULT_PERIOD;
    String ready = "";
    Duration readyTimeout = Duration.ZERO;
    boolean tls;

    PlanDraft(ContainerDraft target, PlanVariables variables) {
        this.target = target;
        this.variables = variables;
    }

    /** Takes an HTTP health check, if it asks the port that is loaded. */
    void setHealthCheck(HealthCheck check) {
        if (Objects.equals(target.port, check.port())) {
            ready = check.path().startsWith("/") ? check.path() : "/" + check.path();
            tls = check.https();
        } else {
            target.notes.add("The health check asks port " + check.port() + " for " + check.path()
                    + ", and ready can ask only the port that is loaded.");
        }
    }

    /** An amount of CPU, rounded up to a millicore as Kubernetes does. Zero is no limit. */
    static @Nullable CpuLimit cpus(BigDecimal amount) {
        return amount.signum() == 0
                ? null
                : Units.cpus(amount.setScale(3, RoundingMode.CEILING).toPlainString());
    }

    /** The limits to measure: half, all and twice the present one, or three quarters where twice does not fit the machine. */
    List<String> sweep(int cores) {
        if (cpus == null) {
            return origin.isEmpty() ? List.of("0.5", "1") : List.of("0.5", "1", "none");
        }
        long present = cpus.millicores();
        long lowest = (long) Math.ceil(Limits.MIN_QUOTA_MICROS * 1e6 / period.toNanos());
        return LongStream.of(present / 2, present, present * 2 <= cores * 1000L ? present * 2 : present * 3 / 4)
                .map(millicores -> Math.max(millicores, lowest))
                .sorted()
                .distinct()
                .mapToObj(millicores -> new CpuLimit(millicores).toString())
                .toList();
    }
}
