package dev.throttlelab.evidence;

import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.SamplingCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Says which names and samples a service's profile lacks, where they are enough to hide a cause. */
public final class StackGaps {
    private static final double MIN_SHARE = 0.1;

    /** Of fewer, a share says little. */
    private static final int MIN_SAMPLES = 50;

    private record Cause(StackSamples.Reason reason, String subject) {}

    private StackGaps() {}

    public static List<Diagnostic> warnings(String service, List<StackSamples> parts) {
        double sampled = 0;
        double lost = 0;
        long count = 0;
        Map<Cause, Double> unnamed = new LinkedHashMap<>();
        for (StackSamples part : parts) {
            double each = (double) part.intervalNanos();
            count += part.timesMicros().length + part.lost();
            sampled += each * part.timesMicros().length;
            lost += each * part.lost();
            part.gaps()
                    .forEach(gap ->
                            unnamed.merge(new Cause(gap.reason(), gap.subject()), each * gap.samples(), Double::sum));
        }
        List<Diagnostic> warnings = new ArrayList<>();
        if (count < MIN_SAMPLES) {
            return warnings;
        }
        if (lost >= MIN_SHARE * (sampled + lost)) {
            warnings.add(SamplingCode.STACKS_LOST.with(service, lost / (sampled + lost)));
        }
        for (Map.Entry<Cause, Double> gap : unnamed.entrySet()) {
            if (sampled > 0 && gap.getValue() >= MIN_SHARE * sampled) {
                warnings.add(about(service, gap.getKey(), gap.getValue() / sampled));
            }
        }
        return warnings;
    }

    private static Diagnostic about(String service, Cause cause, double share) {
        return switch (cause.reason) {
            case NO_SYMBOLS -> SamplingCode.NAMES_STRIPPED.with(service, cause.subject, share);
            case UNREADABLE_FILE -> SamplingCode.NAMES_UNREADABLE.with(service, cause.subject, share);
            case NO_PERF_MAP ->
                SamplingCode.NAMES_UNLISTED.with(
                        service, cause.subject, share, "'" + ProfileOrder.ENVIRONMENT.get("NODE_OPTIONS") + "'");
            case JVM_NOT_ATTACHED -> SamplingCode.NAMES_OF_JVM.with(service, cause.subject, share);
            case INTERPRETER -> SamplingCode.NAMES_INTERPRETED.with(service, cause.subject, share);
        };
    }
}
