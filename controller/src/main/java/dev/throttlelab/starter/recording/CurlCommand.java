package dev.throttlelab.starter.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.yaml.InputFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;

/** The requests that one curl command would send. Messages never quote its values. */
final class CurlCommand {
    private static final int MAX_FILE_BYTES = 512 << 10;
    private static final Pattern CURL = Pattern.compile("(.*/)?curl(\\.exe)?");
    private static final Set<String> HARMLESS = Set.of("echo", "printf", "set", "sleep");
    private static final Pattern GLOB = Pattern.compile("(?<!\\\\)(\\{|\\[\\w+-\\w+(:\\d+)?])");
    private static final Pattern FORM_SETTING = Pattern.compile(";\\s*(type|filename|headers|encoder)=\"?([^;\"]*)\"?");

    private final Path script;
    private final List<String> urls = new ArrayList<>();
    private final List<String> query = new ArrayList<>();
    private final List<String> data = new ArrayList<>();
    private final Multipart form = new Multipart();
    private final Set<String> flags = new HashSet<>();
    private final List<Map.Entry<String, String>> headers = new ArrayList<>();

    /** Headers that options imply, unless {@code -H} names them. */
    private final Map<String, String> implied = new LinkedHashMap<>();

    private final Set<String> removed = new HashSet<>();
    private String method = "";

    private CurlCommand(Path script) {
        this.script = script;
    }

    /** @param script files that the commands name are beside it */
    static List<Exchange> readAll(String text, Path script, Notes notes) {
        List<Exchange> exchanges = new ArrayList<>();
        for (ShellScript.Command command : ShellScript.commands(text)) {
            List<String> words = command.words();
            try {
                if (CURL.matcher(words.get(0)).matches()) {
                    CurlCommand curl = new CurlCommand(script);
                    CurlOptions.parse(words.subList(1, words.size())).forEach(curl::apply);
                    exchanges.addAll(curl.exchanges(notes));
                } else if (!HARMLESS.contains(words.get(0))) {
                    throw new BadPlanException("this is not a curl command. If it continues one, end the line above"
                            + " with \\, and put quotes around a URL that has &");
                }
            } catch (BadPlanException e) {
                throw new BadPlanException("line " + command.line() + ": " + e.getMessage());
            }
        }
        return exchanges;
    }

    private void apply(CurlOptions.Option option) {
        String value = option.value();
        switch (option.name()) {
            case "url" -> urls.add(value);
            case "url-query" -> query.add(value.startsWith("+") ? value.substring(1) : urlEncoded(value));
            case "request" -> method = value;
            case "header" -> header(value);
            case "data", "data-ascii" ->
                data.add(value.startsWith("@") ? content(value).replaceAll("[\r\n]", "") : value);
            case "data-binary" -> data.add(content(value));
            case "data-raw" -> data.add(value);
            case "data-urlencode" -> data.add(urlEncoded(value));
            case "json" -> {
                data.add((data.isEmpty() ? "" : data.remove(data.size() - 1)) + content(value));
                implied.put("Content-Type", "application/json");
                implied.put("Accept", "application/json");
            }
            case "form", "form-string" -> part(value, option.name().equals("form"));
            case "user" -> implied.put("Authorization", basic(value));
            case "oauth2-bearer" -> implied.put("Authorization", "Bearer " + value);
            case "cookie" -> {
                if (!value.contains("=") && !Marks.in(value)) {
                    throw new BadPlanException("--cookie with a file is not supported; remove it, and move the login"
                            + " to load.setup, whose cookies every request gets");
                }
                headers.add(Map.entry("Cookie", value));
            }
            case "user-agent" -> implied.put("User-Agent", value);
            case "referer" -> implied.put("Referer", value.replaceFirst(";auto$", ""));
            case "range" -> implied.put("Range", "bytes=" + value);
            case "compressed" -> implied.put("Accept-Encoding", "gzip, deflate");
            default -> flags.add(option.name());
        }
    }

    /** To curl, {@code Name:} removes a header and {@code Name;} sends it empty. */
    private void header(String written) {
        Matcher header = Pattern.compile("(?s)(:?[^:;\\s]+)\\s*(?::(.*)|;)").matcher(written.strip());
        if (!header.matches() || Marks.in(header.group(1))) {
            throw new BadPlanException("--header must be written as 'Name: value'");
        }
        if (header.group(2) != null && header.group(2).isBlank()) {
            removed.add(header.group(1));
        } else {
            headers.add(Map.entry(
                    header.group(1), StringUtils.defaultString(header.group(2)).strip()));
        }
    }

    private String urlEncoded(String written) {
        int split = written.contains("=") ? written.indexOf('=') : written.indexOf('@');
        String value =
                written.startsWith("@", split) ? file(written.substring(split + 1)) : written.substring(split + 1);
        return (split > 0 ? written.substring(0, split) + "=" : "")
                + Marks.withVariablesEscaped(Fields.percentEncoded(value));
    }

    private void part(String written, boolean interpreted) {
        if (!written.contains("=")) {
            throw new BadPlanException("--form must be written as name=value");
        }
        String name = StringUtils.substringBefore(written, '=');
        String value = StringUtils.substringAfter(written, '=');
        if (!interpreted) {
            form.add(name, "", "", value);
            return;
        }
        Map<String, String> settings = new LinkedHashMap<>();
        FORM_SETTING.matcher(value).results().forEach(found -> settings.put(found.group(1), found.group(2)));
        if (settings.containsKey("headers") || settings.containsKey("encoder")) {
            throw new BadPlanException("--form with headers= or encoder= is not supported");
        }
        value = FORM_SETTING.matcher(value).replaceAll("");
        String source = value.matches("(?s)[@<].*") ? value.substring(0, 1) : "";
        value = value.substring(source.length());
        if (value.matches("(?s)\".*\"")) {
            value = value.substring(1, value.length() - 1).replaceAll("\\\\([\"\\\\])", "$1");
        }
        if (source.equals("@")) {
            settings.putIfAbsent("filename", FilenameUtils.getName(value));
            settings.putIfAbsent("type", value.endsWith(".txt") ? "text/plain" : "application/octet-stream");
        }
        form.add(
                name,
                settings.getOrDefault("filename", ""),
                settings.getOrDefault("type", ""),
                source.isEmpty() ? value : file(value));
    }

    /** Only tells one login from another: it becomes a variable, like any other {@code Authorization}. */
    private static String basic(String user) {
        return "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8));
    }

    private String content(String written) {
        return written.startsWith("@") ? file(written.substring(1)) : written;
    }

    private String file(String name) {
        if (name.equals("-") || Marks.in(name)) {
            throw new BadPlanException(
                    "a body from standard input or from a variable's file is not read; name the file");
        }
        return InputFile.read(script.resolveSibling(name), MAX_FILE_BYTES)
                .exactText()
                .filter(Marks::isText)
                .orElseThrow(() -> new BadPlanException(name + " is not UTF-8 text; in a plan, body_file sends it"));
    }

    private List<Exchange> exchanges(Notes notes) {
        if (urls.isEmpty()) {
            throw new BadPlanException("the command has no URL");
        }
        if (!data.isEmpty() && !form.isEmpty()) {
            throw new BadPlanException("curl cannot send both --data and --form");
        }
        if (flags.contains("location") || flags.contains("location-trusted")) {
            notes.add("Redirects are not followed, even with --location. A request that gets one needs an expect.");
        }
        if (flags.contains("insecure")) {
            notes.add("If the service itself speaks HTTPS, --insecure is load.tls: {insecure: true}.");
        }
        if (urls.stream().anyMatch(url -> Marks.in(address(url).host()))) {
            notes.add(
                    "A variable in front of a path is taken for the host. If it holds a path too, add that in the plan.");
        }
        if (flags.contains("get")) {
            query.addAll(data);
            data.clear();
        }
        if (!form.isEmpty()) {
            // curl adds its boundary to a type that was given.
            headers.removeIf(header -> header.getKey().equalsIgnoreCase("Content-Type"));
            implied.put("Content-Type", Multipart.CONTENT_TYPE);
        } else if (!data.isEmpty()) {
            implied.putIfAbsent("Content-Type", "application/x-www-form-urlencoded");
        }
        String usual = flags.contains("head") ? "HEAD" : data.isEmpty() && form.isEmpty() ? "GET" : "POST";
        String body = form.isEmpty() ? String.join("&", data) : form.body();
        return urls.stream()
                .map(this::address)
                .map(address -> new Exchange(
                        method.isEmpty() ? usual : method, address, headers(address), body, Exchange.Response.UNKNOWN))
                .toList();
    }

    private List<Map.Entry<String, String>> headers(Address address) {
        Map<String, String> defaults = new LinkedHashMap<>(implied);
        if (!address.user().isEmpty()) {
            defaults.putIfAbsent("Authorization", basic(address.user()));
        }
        List<Map.Entry<String, String>> all = new ArrayList<>(headers);
        defaults.forEach((name, value) -> {
            if (Exchange.header(headers, name).isEmpty() && removed.stream().noneMatch(name::equalsIgnoreCase)) {
                all.add(Map.entry(name, value));
            }
        });
        return all;
    }

    private Address address(String written) {
        String url = written;
        if (!flags.contains("globoff")) {
            if (GLOB.matcher(url).find()) {
                throw new BadPlanException("curl would expand the {a,b} or [1-9] in this URL; write one request and"
                        + " use load.values, or add --globoff to send it as it is");
            }
            url = url.replaceAll("\\\\([\\[\\]{}])", "$1");
        }
        Address address = Address.of(url.matches("(?s)\\w+://.*") ? url : "http://" + url)
                .orElseThrow(() -> new BadPlanException("an argument is neither an option nor an HTTP URL"));
        if (Marks.in(address.host()) && address.target().equals("/") && !url.endsWith("/")) {
            throw new BadPlanException("the URL is a variable, so its path is unknown; write the path after it");
        }
        if (query.isEmpty()) {
            return address;
        }
        String separator = address.target().contains("?") ? "&" : "?";
        return new Address(address.user(), address.host(), address.target() + separator + String.join("&", query));
    }
}
