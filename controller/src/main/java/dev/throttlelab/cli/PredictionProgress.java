package dev.throttlelab.cli;

import dev.throttlelab.run.progress.Console;
import dev.throttlelab.text.NumberFormats;
import java.util.Timer;
import java.util.TimerTask;

/** Says how far a prediction has got, once it has taken long enough to be noticed. One cell alone may take that long. */
final class PredictionProgress implements AutoCloseable {
    private static final long FIRST_MILLIS = 2000;
    private static final long INTERVAL_MILLIS = 5000;

    private final Timer timer = new Timer("progress", true);
    private volatile int done;

    PredictionProgress(Console console, int cells) {
        TimerTask say = new TimerTask() {
            @Override
            public void run() {
                int next = done + 1;
                console.say(
                        next > cells
                                ? "Making the report"
                                : "Simulating cell " + NumberFormats.count(next) + " of " + NumberFormats.count(cells));
            }
        };
        timer.schedule(say, FIRST_MILLIS, INTERVAL_MILLIS);
    }

    void cellsDone(int cells) {
        done = cells;
    }

    @Override
    public void close() {
        timer.cancel();
    }
}
