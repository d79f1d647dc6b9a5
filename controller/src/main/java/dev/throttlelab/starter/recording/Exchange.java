package dev.throttlelab.starter.recording;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A request as its file has it, credentials included, and what is known of its response. */
record Exchange(
        String method, Address address, List<Map.Entry<String, String>> headers, String body, Response response) {

    /**
     * @param body empty unless it was recorded as text
     * @param cookies those that it set, by name
     */
    record Response(
            int status,
            List<Map.Entry<String, String>> headers,
            Map<String, String> cookies,
            String body,
            long startMillis,
            long endMillis) {
        static final Response UNKNOWN = new Response(0, List.of(), Map.of(), "", 0, 0);
    }

    boolean writes() {
        return !Set.of("GET", "HEAD", "OPTIONS").contains(method);
    }

    String contentType() {
        return header(headers, "Content-Type").toLowerCase(Locale.ROOT);
    }

    /** Empty if there is none. */
    static String header(List<Map.Entry<String, String>> headers, String name) {
        return headers.stream()
                .filter(header -> header.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .collect(Collectors.joining(name.equalsIgnoreCase("Cookie") ? "; " : ", "));
    }
}
