package dev.throttlelab.starter.recording;

import dev.throttlelab.plan.BadPlanException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Splits curl's arguments into options. Any that is neither honoured nor known to leave the request alone is refused. */
final class CurlOptions {
    /** @param name the long one, without dashes; {@code url} for a bare argument */
    record Option(String name, String value) {}

    private static final Set<String> VALUES = words("url url-query request header data data-ascii data-raw data-binary"
            + " data-urlencode json form form-string user oauth2-bearer cookie user-agent referer range");
    private static final Set<String> FLAGS = words("get head compressed globoff location location-trusted insecure");

    /** These concern curl's output, its patience, or how it reaches the server. */
    private static final Set<String> IGNORED_VALUES = words("output output-dir write-out dump-header cookie-jar stderr"
            + " trace trace-ascii max-time connect-timeout retry retry-delay retry-max-time max-redirs limit-rate"
            + " cacert capath proxy proxy-user noproxy resolve connect-to interface keepalive-time");

    private static final Set<String> IGNORED_FLAGS = words("silent show-error verbose include show-headers fail basic"
            + " fail-with-body fail-early no-buffer progress-bar no-progress-meter remote-name remote-header-name"
            + " create-dirs ipv4 ipv6 http1.1 http2 http2-prior-knowledge path-as-is tlsv1.2 tlsv1.3 disable"
            + " no-keepalive tcp-nodelay retry-connrefused retry-all-errors ssl-no-revoke");

    private static final Map<Character, String> SHORT = words("Xrequest Hheader ddata Fform uuser bcookie Auser-agent"
                    + " ereferer rrange Gget Ihead ggloboff Llocation kinsecure ooutput wwrite-out Ddump-header"
                    + " ccookie-jar mmax-time xproxy Uproxy-user ssilent Sshow-error vverbose iinclude ffail Nno-buffer"
                    + " #progress-bar Oremote-name Jremote-header-name 4ipv4 6ipv6 qdisable Tupload-file Ecert Kconfig"
                    + " nnetrc :next 0http1.0")
            .stream()
            .collect(Collectors.toMap(word -> word.charAt(0), word -> word.substring(1)));

    private CurlOptions() {}

    static List<Option> parse(List<String> arguments) {
        List<Option> options = new ArrayList<>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (word.startsWith("--")) {
                String name = word.substring(2).replaceFirst("(?s)[^\\w.-].*", "");
                if (word.length() > name.length() + 2) {
                    throw new BadPlanException("--" + name + " must be followed by a space, and then its value");
                }
                options.add(option(name, "", rest));
            } else if (word.startsWith("-")) {
                addShort(word, rest, options);
            } else {
                options.add(new Option("url", word));
            }
        }
        options.removeIf(option -> IGNORED_FLAGS.contains(option.name()) || IGNORED_VALUES.contains(option.name()));
        return options;
    }

    /** As in {@code -sSXPOST}, the first letter that takes a value takes the rest of the word. */
    private static void addShort(String word, Iterator<String> rest, List<Option> options) {
        for (int at = 1; at < word.length(); at++) {
            String name = SHORT.get(word.charAt(at));
            if (name == null) {
                throw unsupported("-" + word.charAt(at));
            }
            options.add(option(name, word.substring(at + 1), rest));
            if (takesValue(name)) {
                return;
            }
        }
    }

    private static Option option(String name, String attached, Iterator<String> rest) {
        if (FLAGS.contains(name) || IGNORED_FLAGS.contains(name)) {
            return new Option(name, "");
        }
        if (!takesValue(name)) {
            throw unsupported("--" + name);
        }
        if (attached.isEmpty() && !rest.hasNext()) {
            throw new BadPlanException("--" + name + " has no value");
        }
        return new Option(name, attached.isEmpty() ? rest.next() : attached);
    }

    private static boolean takesValue(String name) {
        return VALUES.contains(name) || IGNORED_VALUES.contains(name);
    }

    private static BadPlanException unsupported(String option) {
        return new BadPlanException("curl's " + option + " is not supported; remove it"
                + switch (option) {
                    case "--cert", "--key" -> ", and give the plan load.tls.cert";
                    case "--upload-file" -> ", and give the request a body_file in the plan";
                    default -> "";
                });
    }

    private static Set<String> words(String list) {
        return Stream.of(list.split(" ", -1)).collect(Collectors.toUnmodifiableSet());
    }
}
