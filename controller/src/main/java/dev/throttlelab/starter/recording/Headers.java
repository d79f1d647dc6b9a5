package dev.throttlelab.starter.recording;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Chooses the headers and cookies that a plan sends. It is given a recording's exchanges in order. */
final class Headers {
    /** These belong to one connection, one browser or one trace. */
    private static final Pattern NEVER = Pattern.compile("(?i):.*|content-length|transfer-encoding|connection|te|expect"
            + "|keep-alive|upgrade.*|proxy-.*|sec-.*|priority|dnt|traceparent|tracestate|baggage|sentry-trace|cookie");

    /** A browser adds these by itself, from where it is and what it has cached. */
    private static final Pattern BROWSERS =
            Pattern.compile("(?i)host|origin|referer|alt-used|if-none-match|if-modified-since|cache-control|pragma");

    private static final Pattern ANALYTICS =
            Pattern.compile("_(ga|gid|gat|gcl|fbp|hj|pk_|_utm|clck|clsk|uet).*|ajs_.*");
    private static final int MAX_SETTING_LENGTH = 8;

    private final boolean fromBrowser;
    private final boolean logsIn;
    private final Set<String> inJar = new HashSet<>();

    /** @param logsIn whether the recording makes its own session, so that older cookies are of no use */
    Headers(boolean fromBrowser, boolean logsIn) {
        this.fromBrowser = fromBrowser;
        this.logsIn = logsIn;
    }

    Map<String, String> of(Exchange exchange, Fields fields) {
        Map<String, String> kept = new LinkedHashMap<>();
        for (Map.Entry<String, String> header : exchange.headers()) {
            String name = header.getKey();
            String value = Exchange.header(exchange.headers(), name);
            if (!isDropped(name, value, exchange.address())
                    && kept.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
                kept.put(name, name.equalsIgnoreCase("Accept-Encoding") ? readable(value) : fields.header(name, value));
            }
        }
        String cookies = logsIn ? "" : cookies(exchange, fields);
        if (!cookies.isEmpty()) {
            kept.put("Cookie", cookies);
        }
        inJar.addAll(exchange.response().cookies().keySet());
        return kept;
    }

    private boolean isDropped(String name, String value, Address address) {
        if (NEVER.matcher(name).matches()) {
            return true;
        }
        // The target will not be at the recorded address.
        boolean namesHost = Address.of(name.equalsIgnoreCase("Host") ? "http://" + value : value)
                .filter(named -> named.host().equals(address.host()))
                .isPresent();
        return BROWSERS.matcher(name).matches() && (fromBrowser || namesHost);
    }

    /** Captures and checks cannot read Brotli or Zstandard. */
    private static String readable(String encodings) {
        return StringUtils.defaultIfEmpty(
                Stream.of(encodings.split("\\s*,\\s*", -1))
                        .filter(encoding -> encoding.matches("(gzip|deflate|identity)\\b.*"))
                        .collect(Collectors.joining(", ")),
                "identity");
    }

    /** Any cookie may be a session's, unless it is as short as a setting. */
    private String cookies(Exchange exchange, Fields fields) {
        List<String> kept = new ArrayList<>();
        for (String cookie : Exchange.header(exchange.headers(), "Cookie").split("\\s*;\\s*", -1)) {
            String name = cookie.contains("=") ? StringUtils.substringBefore(cookie, '=') : "";
            String prefix = name.isEmpty() ? "" : name + "=";
            String value = cookie.substring(prefix.length());
            if (!cookie.isEmpty()
                    && !inJar.contains(name)
                    && !ANALYTICS.matcher(name).matches()) {
                boolean setting = value.length() < MAX_SETTING_LENGTH && !name.matches("(?i).*sess.*");
                kept.add(prefix + fields.header(setting ? name : name + " " + Credentials.COOKIE, value));
            }
        }
        return String.join("; ", kept);
    }
}
