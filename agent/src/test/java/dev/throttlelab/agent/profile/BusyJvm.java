package dev.throttlelab.agent.profile;

import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A target whose time goes to a method that is inlined, on a thread that starts after the sampling has. */
final class BusyJvm {
    private static volatile int result;

    private BusyJvm() {}

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
        var unused = Executors.newScheduledThreadPool(1, task -> new Thread(task, "sweeper-17"))
                .scheduleWithFixedDelay(() -> sweepCache(), 0, 1, TimeUnit.MILLISECONDS);
    }

    private static void sweepCache() {
        int sum = result;
        for (int i = 0; i < 500_000; i++) {
            sum = small(sum + i);
        }
        result = sum;
    }

    private static int small(int x) {
        return x * x / 7 + x % 13 * x / 11;
    }
}
