package dev.throttlelab.starter.recording;

import dev.throttlelab.starter.recording.Fields.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Turns one host's exchanges into a plan's steps, with captures and variables in place of recorded values. */
final class StepBuilder {
    private static final long THINK_UNIT_MILLIS = 100;
    private static final Duration MAX_THINK = Duration.ofSeconds(10);
    private static final int MAX_NAME_LENGTH = 60;

    private final boolean journey;
    private final CredentialVariables variables;
    private final Notes notes;
    private final Credentials credentials = new Credentials();
    private final ValueTracer captures = new ValueTracer();
    private final Set<String> names = new HashSet<>();
    private final List<RecordedRequests.Step> steps = new ArrayList<>();
    private boolean sendsPassword;

    StepBuilder(boolean journey, CredentialVariables variables, Notes notes) {
        this.journey = journey;
        this.variables = variables;
        this.notes = notes;
    }

    List<RecordedRequests.Step> build(List<Exchange> exchanges) {
        learnCredentials(exchanges);
        Headers headers = new Headers(journey, journey && sendsPassword);
        Fields fields = new Fields(this::replace);
        Fields inTarget = new Fields(this::replaceInTarget);
        long idleSince = exchanges.get(0).response().startMillis();
        for (Exchange exchange : exchanges) {
            String path = inTarget.target(captures.address(exchange.address()));
            Map<String, String> sent = headers.of(exchange, fields);
            String body = fields.body(exchange.body(), exchange.contentType());
            int status = exchange.response().status();
            steps.add(new RecordedRequests.Step(
                    think(exchange.response().startMillis() - idleSince),
                    name(exchange.method(), path),
                    exchange.method(),
                    path,
                    sent,
                    body,
                    status < 300 || status == 304 ? null : status,
                    captures.add(exchange)));
            idleSince = Math.max(idleSince, exchange.response().endMillis());
            noteResponse(exchange, steps.get(steps.size() - 1).name());
        }
        return steps;
    }

    /** A credential may be sent under an innocent name before it is sent under its own. */
    private void learnCredentials(List<Exchange> exchanges) {
        Fields fields = new Fields(field -> credentials.replace(field, found -> {
            sendsPassword |= Credentials.isPassword(found.name());
            return found.value();
        }));
        Headers headers = new Headers(journey, false);
        for (Exchange exchange : exchanges) {
            fields.target(exchange.address().target());
            headers.of(exchange, fields);
            fields.body(exchange.body(), exchange.contentType());
        }
    }

    private String replace(Field field) {
        return captures.value(field).orElseGet(() -> credentials.replace(field, this::hide));
    }

    /** A run keeps a checksum of a variable that stands in a path, so a script's credential goes by load.values. */
    private String replaceInTarget(Field field) {
        String text = replace(field);
        boolean secret =
                Credentials.isCredentialName(field.name()) || Credentials.isCredentialName(Marks.shown(field.value()));
        return secret ? Marks.withVariablesEscaped(text) : text;
    }

    private String hide(Field credential) {
        return captures.token(credential).orElseGet(() -> {
            if (journey && credential.name().matches("(?i).*(csrf|xsrf|authenticity|verification).*")) {
                notes.add(
                        "No recorded response gave the " + CredentialVariables.name(credential.name())
                                + ", so it is a variable. If it changes with each session, capture it from a page that has it.");
            }
            return variables.mark(credential, steps.size() + 1);
        });
    }

    private Duration think(long idleMillis) {
        Duration think = Duration.ofMillis(Math.max(0, idleMillis) / THINK_UNIT_MILLIS * THINK_UNIT_MILLIS);
        if (think.compareTo(MAX_THINK) <= 0) {
            return think;
        }
        notes.add("Longer pauses were cut to " + MAX_THINK.toSeconds() + "s.");
        return MAX_THINK;
    }

    private String name(String method, String path) {
        String shown = Marks.shown(StringUtils.substringBefore(path, '?'));
        String wanted = StringUtils.abbreviateMiddle(method + " " + shown, "...", MAX_NAME_LENGTH);
        String name = wanted;
        for (int copy = 2; !names.add(name); copy++) {
            name = wanted + " #" + copy;
        }
        return name;
    }

    private void noteResponse(Exchange exchange, String name) {
        Exchange.Response response = exchange.response();
        if (response.status() >= 400) {
            notes.add(name + " was answered with " + response.status() + ", which the plan now expects.");
        } else if (exchange.writes()
                && response.body().isEmpty()
                && Exchange.header(response.headers(), "Content-Type").contains("json")) {
            notes.add("The file lacks the response to " + name + ", so any id from it stays as it was recorded.");
        }
    }
}
