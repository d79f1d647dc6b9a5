package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.Schedule;

/**
 * The requests of a schedule that fall to one event loop of one driver, for one replica. Over all of them, every
 * request falls to exactly one.
 */
record ScheduleShard(int replica, int replicas, int driver, int drivers, int loop, int loops) {
    /** A cursor on the first request of this share. */
    Schedule.Cursor first(Schedule schedule) {
        Schedule.Cursor cursor = schedule.cursor();
        skip(cursor, replica + (long) replicas * (driver + (long) drivers * loop));
        return cursor;
    }

    /** Moves a cursor to this share's next request. */
    void advance(Schedule.Cursor cursor) {
        skip(cursor, (long) replicas * drivers * loops);
    }

    private static void skip(Schedule.Cursor cursor, long requests) {
        for (long i = 0; i < requests; i++) {
            cursor.advance();
        }
    }
}
