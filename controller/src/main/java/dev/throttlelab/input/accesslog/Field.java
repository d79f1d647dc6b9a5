package dev.throttlelab.input.accesslog;

import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import org.jspecify.annotations.Nullable;

/**
 * What a variable of a format, a key of JSON or a column of CSV means.
 *
 * @param name as reports give it; never a value from the log
 * @param rank of a line's fields with one role, the lowest is read
 * @param spaces how many its value has, or {@link #ANY_SPACES}
 * @param stamp what a time stands for, if its definition says
 * @param unit of a duration, if its definition says
 */
record Field(
        String name,
        Role role,
        int rank,
        int spaces,
        @Nullable Stamp stamp,
        @Nullable Unit unit) {
    static final int ANY_SPACES = -1;

    enum Role {
        TIME,
        DURATION,
        /** The whole request line. */
        REQUEST,
        METHOD,
        /** The path with its query, as it was sent. */
        TARGET,
        /** A path that may lack its query, and that a server may have decoded or rewritten. */
        PATH,
        QUERY,
        STATUS,
        /** One of several times that add up to the duration. */
        PHASE,
        /** Fields that the format does not name; see {@link ExtraFields}. */
        EXTRA,
        OTHER
    }

    static Field of(String name, Role role) {
        return new Field(name, role, 0, role == Role.REQUEST ? 2 : 0, null, null);
    }

    /** Text that the client chooses, such as a header. */
    static Field text(String name) {
        return of(name, Role.OTHER).withSpaces(ANY_SPACES);
    }

    static Field time(String name, Stamp stamp, int rank, int spaces) {
        return new Field(name, Role.TIME, rank, spaces, stamp, null);
    }

    static Field duration(String name, @Nullable Unit unit, int rank) {
        return new Field(name, Role.DURATION, rank, 0, null, unit);
    }

    Field named(String other) {
        return new Field(other, role, rank, spaces, stamp, unit);
    }

    Field ranked(int other) {
        return new Field(name, role, other, spaces, stamp, unit);
    }

    Field withSpaces(int other) {
        return new Field(name, role, rank, other, stamp, unit);
    }
}
