package dev.throttlelab.input;

import java.util.Collection;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Recognises text that evidently leads a stack to a server outside it, such as a managed database. A plain web address does
 * not count, since it is more often a link or the stack's own public name.
 *
 * @param own names that the stack itself answers to. A host is inside if it is one of them, or ends in one
 */
public record OutsideAddresses(Collection<String> own) {
    private static final String HOST = "((?:[a-z0-9-]+\\.)+[a-z][a-z0-9-]*|\\d+(?:\\.\\d+){3})(?![\\w.@$-])";
    private static final String USER = "[^\\s/@]*@";

    /** Each alternative has the host as its one group. */
    private static final Pattern ADDRESS = Pattern.compile(String.join(
            "|",
            "(?<!http|https|file)://(?!" + USER + ")" + HOST,
            "://" + USER + HOST,
            "(?<![\\w.)}-])" + HOST + ":\\d{2,5}(?![\\w@])",
            "(?<!(?:virtual|allowed|public|external|forwarded|letsencrypt)[_-])"
                    + "(?:host|hostname|addr|address|endpoint|server|broker)[\"']?\\s*[=:]\\s*[\"']?(?:https?://)?"
                    + HOST));

    private static final Pattern LOCAL = Pattern.compile("127\\.[\\d.]+|0\\.0\\.0\\.0|.*\\.localhost");
    private static final Pattern COMMENT = Pattern.compile("(?m)^[ \\t]*(#|;|//).*");

    /** Takes a variable or a file, by its name. */
    public boolean areIn(String name, String text) {
        return ADDRESS.matcher((name + "=" + COMMENT.matcher(text).replaceAll("")).toLowerCase(Locale.ROOT))
                .results()
                .anyMatch(found -> {
                    int group = 1;
                    while (found.group(group) == null) {
                        group++;
                    }
                    return isOutside(found.group(group));
                });
    }

    private boolean isOutside(String host) {
        return !LOCAL.matcher(host).matches()
                && own.stream().noneMatch(name -> host.equals(name) || host.endsWith("." + name));
    }
}
