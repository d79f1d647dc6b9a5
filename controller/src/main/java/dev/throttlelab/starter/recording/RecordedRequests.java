package dev.throttlelab.starter.recording;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.yaml.InputFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a HAR file or of curl commands, fit for a plan: without hosts and credentials.
 *
 * @param isJourney whether the steps depend on their order, as those of a HAR file do
 * @param variables the environment variables that replace credentials, and what each must hold
 * @param notes what was left out or may need a hand
 */
public record RecordedRequests(
        String name, boolean isJourney, List<Step> steps, Map<String, String> variables, List<String> notes) {
    private static final int MAX_BYTES = 256 << 20;

    /**
     * Its path, headers and body hold {@link Marks}.
     *
     * @param think the pause before it
     * @param expect the recorded status, if that is not a success by default
     */
    public record Step(
            Duration think,
            String name,
            String method,
            String path,
            Map<String, String> headers,
            String body,
            @Nullable Integer expect,
            Map<String, Capture> captures) {}

    /** Takes the requests to that host or, without one, to the busiest. */
    public static RecordedRequests read(Path file, @Nullable String host) {
        String text = InputFile.read(file, MAX_BYTES).text(file.toString());
        boolean har = HarReader.isJson(text);
        Notes notes = new Notes();
        try {
            if (!har && !Marks.isText(text)) {
                throw new BadPlanException("it is neither a HAR file nor curl commands in UTF-8");
            }
            List<Exchange> all = har ? HarReader.read(text, notes) : CurlCommand.readAll(text, file, notes);
            if (all.isEmpty()) {
                throw new BadPlanException(("it has no request to send. " + String.join(" ", notes.lines())).strip());
            }
            CredentialVariables variables = new CredentialVariables();
            List<Step> steps = new StepBuilder(har, variables, notes).build(ofOneHost(all, host, notes));
            String name = FilenameUtils.getBaseName(file.toString());
            return new RecordedRequests(
                    name.matches("\\p{L}[\\p{L}\\p{N}_.-]{0,40}") ? name : "recording",
                    har,
                    steps,
                    variables.meanings(),
                    notes.lines());
        } catch (BadPlanException e) {
            throw new BadPlanException(file + ": " + e.getMessage());
        }
    }

    /** Trackers can outnumber a site's own requests, so the site of the first request comes first. */
    private static List<Exchange> ofOneHost(List<Exchange> all, @Nullable String wanted, Notes notes) {
        Map<String, List<Exchange>> byHost = all.stream()
                .collect(Collectors.groupingBy(
                        exchange -> Marks.shown(exchange.address().host()), LinkedHashMap::new, Collectors.toList()));
        String site = all.get(0).address().site();
        String host = wanted != null
                ? Address.of(wanted.contains("://") ? wanted : "http://" + wanted)
                        .map(Address::host)
                        .orElse(wanted.toLowerCase(Locale.ROOT))
                : byHost.entrySet().stream()
                        .filter(one -> one.getValue().get(0).address().site().equals(site))
                        .max(Comparator.comparingInt(one -> one.getValue().size()))
                        .orElseThrow()
                        .getKey();
        List<Exchange> chosen = byHost.remove(host);
        String others = byHost.entrySet().stream()
                .map(other -> other.getKey() + " (" + other.getValue().size() + ")")
                .collect(Collectors.joining(", "));
        if (chosen == null) {
            throw new BadPlanException("it has no request to " + host + ", only to " + others);
        }
        if (!byHost.isEmpty()) {
            byHost.values().forEach(other -> other.forEach(exchange -> notes.leaveOut("to other hosts")));
            notes.add("The requests are those to " + host + ". --host takes another: " + others + ".");
        }
        return chosen;
    }
}
