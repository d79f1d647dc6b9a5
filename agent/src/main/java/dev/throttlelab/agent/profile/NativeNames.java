package dev.throttlelab.agent.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a symbol into a name that is the same in every build: no clone's suffix and no Rust hash, and for C++ and Rust the path
 * without types. Other manglings stay as they are. The only complete demangler at hand is C++'s own, and a privileged probe
 * should not give native code a target's text.
 */
final class NativeNames {
    private static final Pattern CLONE =
            Pattern.compile("\\.(cold|isra|part|constprop|llvm|lto_priv|localalias|__uniq)(\\..*)?$");
    private static final Pattern RUST_HASH = Pattern.compile("h\\p{XDigit}{16}");
    private static final Pattern RUST_CRATE_HASH = Pattern.compile("Cs\\p{Alnum}+_");
    private static final Pattern RUST_ESCAPE = Pattern.compile("\\$(u\\p{XDigit}{2}|[A-Z]{1,2})\\$");
    private static final Map<String, String> RUST_ESCAPES =
            Map.of("LT", "<", "GT", ">", "LP", "(", "RP", ")", "C", ",", "RF", "&", "BP", "*", "SP", "@");

    /** A thunk, and a lambda or another local thing, take the name of the function that they belong to. */
    private static final Pattern START = Pattern.compile("_Z(?:Thn?\\d+_|Z)*(?:L|(N)[KVRO]*)?(St)?");

    /** A length; a constructor or destructor; a literal, a substitution or a parameter; or any other code. */
    private static final Pattern TOKEN =
            Pattern.compile("L?(\\d{1,4})|[CD]\\d|L(?:[a-z]|N\\w+?E)n?\\d+E|Ul|[ST][0-9A-Z]*_|[SD][a-z]|.");

    private NativeNames() {}

    static String plain(String symbol) {
        String name = CLONE.matcher(symbol).replaceFirst("");
        if (name.startsWith("_R")) {
            return RUST_CRATE_HASH.matcher(name).replaceAll("C");
        }
        List<String> path = path(name);
        if (path.size() > 1 && RUST_HASH.matcher(path.get(path.size() - 1)).matches()) {
            return String.join(
                    "::",
                    path.subList(0, path.size() - 1).stream()
                            .map(NativeNames::unescape)
                            .toList());
        }
        return path.isEmpty() ? name : String.join("::", path);
    }

    /** Empty unless every part is understood. */
    private static List<String> path(String name) {
        Matcher start = START.matcher(name);
        if (!start.lookingAt()) {
            return List.of();
        }
        List<String> path = new ArrayList<>(start.group(2) == null ? List.of() : List.of("std"));
        Matcher token = TOKEN.matcher(name);
        int templateDepth = 0;
        for (int at = start.end(); token.region(at, name.length()).lookingAt(); ) {
            String code = token.group();
            at = token.end() + (token.group(1) == null ? 0 : Integer.parseInt(token.group(1)));
            if (at > name.length()) {
                break;
            } else if (templateDepth > 0 || code.equals("I")) {
                templateDepth += code.matches("[INXJFLZ]|Ul") ? 1 : code.equals("E") ? -1 : 0;
            } else if (token.group(1) != null) {
                path.add(name.substring(token.end(), at).replace("_GLOBAL__N_1", "(anonymous namespace)"));
                if (start.group(1) == null) {
                    return path;
                }
            } else if (code.matches("[CD]\\d") && !path.isEmpty()) {
                path.add((code.startsWith("D") ? "~" : "") + path.get(path.size() - 1));
            } else {
                return code.equals("E") ? path : List.of();
            }
        }
        return List.of();
    }

    private static String unescape(String part) {
        return RUST_ESCAPE
                .matcher(part.replaceFirst("^_\\$", "\\$").replace("..", "::"))
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1).startsWith("u")
                                ? Character.toString(
                                        Integer.parseInt(escape.group(1).substring(1), 16))
                                : RUST_ESCAPES.getOrDefault(escape.group(1), escape.group())));
    }
}
