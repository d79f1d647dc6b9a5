package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.LoadOrder;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tokens and cookies that a target has handed out, which its log may repeat. They outlast the setup that got them, even
 * one that fails. Any thread may use it.
 */
public final class SessionSecrets {
    /** A shorter cookie is a setting, such as a language, and hiding it would garble a log. */
    private static final int MIN_COOKIE_LENGTH = 8;

    private final Map<String, String> nameByValue = new ConcurrentHashMap<>();
    private volatile boolean stepsGotCookies;

    void addCapture(String name, String value) {
        nameByValue.put(value, name);
    }

    void addCookies(CookieJar cookies) {
        cookies.nameByValue().forEach((value, name) -> {
            if (value.length() >= MIN_COOKIE_LENGTH) {
                nameByValue.putIfAbsent(value, "cookie " + name);
            }
        });
    }

    /** The cookies of journeys are too many to list. */
    void stepGotCookie() {
        // Reading first spares the event loops a write to shared memory for each response.
        if (!stepsGotCookies) {
            stepsGotCookies = true;
        }
    }

    public static LoadOrder.Captured ofAll(Collection<SessionSecrets> all) {
        Map<String, String> names = new HashMap<>();
        all.forEach(each -> names.putAll(each.nameByValue));
        return new LoadOrder.Captured(names, all.stream().anyMatch(each -> each.stepsGotCookies));
    }

    public LoadOrder.Captured captured() {
        return new LoadOrder.Captured(Map.copyOf(nameByValue), stepsGotCookies);
    }
}
