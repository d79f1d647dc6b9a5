package dev.throttlelab.api.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.throttlelab.api.cgroup.CgroupLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a probe has read of its groups since its last report.
 *
 * @param processCpuNanos of the agent's whole process so far
 * @param tickNanos the length of the kernel's tick; null where native calls are unavailable
 */
public record SurveyReport(
        List<Entry> entries, long processCpuNanos, @Nullable Long tickNanos) {
    /** A step has the rises of the columns of {@link Samples} up to {@code THROTTLED}, and then these, in microseconds. */
    public static final int WAITED = Samples.THROTTLED + 1;

    public static final int RAN = WAITED + 1;

    /** What an entry says. */
    public enum Kind {
        /** The group was found, at first or after it had gone. The entry has its {@code opening}. */
        OPENED,
        /** Its quota or an ancestor's changed. The entry has its {@code opening}. */
        RESIZED,
        /** The entry has {@code steps}, one for each survey. */
        SURVEYED,
        /** The entry has {@code fine} samples. A turn's first ones have the position 0. */
        SAMPLED,
        /** A turn's last {@code fine} samples. */
        TURN_ENDED,
        GONE,
        /** The entry has the {@code fault}. */
        UNREADABLE
    }

    /**
     * A group as it was found.
     *
     * @param atMicros the time of day, since 1970
     * @param inode of its folder, which tells a new group from an earlier one of its name
     */
    public record Opening(CgroupLimits limits, long atMicros, long inode) {}

    /**
     * One piece of news about one group. A group's entries are in order of time.
     *
     * @param turnNanos what the {@code fine} samples count from, on the machine's monotonic clock
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Entry(
            int id,
            Kind kind,
            @Nullable Opening opening,
            @Nullable List<long[]> steps,
            @Nullable ProbeReport fine,
            @Nullable String fault,
            @Nullable Long turnNanos) {
        public Entry(
                int id,
                Kind kind,
                @Nullable Opening opening,
                @Nullable List<long[]> steps,
                @Nullable ProbeReport fine,
                @Nullable String fault) {
            this(id, kind, opening, steps, fine, fault, null);
        }
    }
}
