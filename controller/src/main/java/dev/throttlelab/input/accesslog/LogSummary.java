package dev.throttlelab.input.accesslog;

import org.jspecify.annotations.Nullable;

/**
 * What reading a log found, besides its requests.
 *
 * @param unreadable lines that are not blank and hold no request
 * @param firstUnreadable the number of the first such line, or 0
 * @param subtracted whether any duration was subtracted from its stamp
 * @param unitUnknown whether a number that may be a duration went unused for want of a unit
 * @param firstBadDuration the first line whose duration is no number, if there is one
 * @param fields the format and the fields that were read, in words that quote no value of the log
 */
public record LogSummary(
        long unreadable,
        long firstUnreadable,
        boolean subtracted,
        boolean unitUnknown,
        @Nullable Long firstBadDuration,
        String fields) {}
