package dev.throttlelab.agent.load;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What fills in one request, or all the steps of one journey.
 *
 * @param seed with {@code index}, selects the plan's values
 * @param fromSetup the setup's captures, by variable
 * @param own a journey's captures, which hide the setup's of the same name
 */
record Scope(long seed, long index, Map<String, String> fromSetup, Map<String, String> own, CookieJar cookies) {
    static final Scope EMPTY = new Scope(0, 0, Map.of(), Map.of(), CookieJar.EMPTY);

    @Nullable
    String captured(String name) {
        String value = own.get(name);
        return value != null ? value : fromSetup.get(name);
    }

    Scope drawing(long otherSeed, long otherIndex) {
        return new Scope(otherSeed, otherIndex, fromSetup, own, cookies);
    }

    Scope withSetup(Map<String, String> captures, CookieJar jar) {
        return new Scope(seed, index, captures, own, jar);
    }

    Scope withOwn(Map<String, String> captures, CookieJar jar) {
        if (own.isEmpty() || captures.isEmpty()) {
            return new Scope(seed, index, fromSetup, own.isEmpty() ? captures : own, jar);
        }
        Map<String, String> both = new HashMap<>(own);
        both.putAll(captures);
        return new Scope(seed, index, fromSetup, both, jar);
    }
}
