package dev.throttlelab.analysis;

import dev.throttlelab.plan.Plan;
import dev.throttlelab.run.source.SweepSourceTest;

/** Made-up trials of a shop. Of four journeys three browse, in two steps, and one buys, in four: 2.5 steps on average. */
public final class SyntheticJourneys {
    private SyntheticJourneys() {}

    /** Takes the load's other keys, and the plan's. */
    public static Plan plan(String load, String rest) {
        return SweepSourceTest.plan("""
                target: {burn: 1ms}
                load:
                  %s
                  journeys:
                    - {name: browse, weight: 3, steps: [{name: list, path: /}, {name: item, path: /}]}
                    - name: buy
                      steps:
                        - {name: login, path: /}
                        - {think: 1s}
                        - {name: cart, path: /}
                        - {name: pay, path: /}
                        - {name: receipt, path: /}
                %s
                """.formatted(load.replace("\n", "\n  "), rest));
    }

    /** 4,000 journeys whose steps take 10 ms each, of which so many fail to log in. */
    public static SyntheticTrial trial(String id, Plan plan, int failedLogins, double buyMs) {
        int bought = 1000 - failedLogins;
        SyntheticTrial trial = SyntheticTrial.of(id).cpuPerRequestMs(0.1);
        trial.named("list").ok(3000, 10).named("item").ok(3000, 10);
        trial.named("login").ok(bought, 10).failed(failedLogins, "status 500");
        for (String later : new String[] {"cart", "pay", "receipt"}) {
            trial.named(later).ok(bought, 10).notSent(failedLogins);
        }
        return trial.journeys(
                plan.cells().get(0).load(),
                SyntheticTrial.of(id)
                        .named("browse")
                        .ok(3000, 20)
                        .named("buy")
                        .ok(bought, buyMs)
                        .failed(failedLogins, "status 500"));
    }
}
