package dev.throttlelab.log;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.text.TerminalText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.slf4j.Marker;
import org.slf4j.MarkerFactory;

/** The log of the command that this process runs. It is static because SLF4J is, and is safe for any thread. */
public final class DiagnosticLog {
    /** Marks an entry that is on standard error already, so that {@code --verbose} does not repeat it. */
    public static final Marker PRINTED = MarkerFactory.getMarker("printed");

    private static final String FILE_NAME = "run.log";

    /** A longer log becomes the one older file, so that a watch without an end does not fill the disk. */
    private static final int MAX_BYTES = 16 << 20;

    private static final String TRIAL_KEY = "trial";
    private static final Pattern URL_CREDENTIALS = Pattern.compile("(?<=://)[^/\\s]*@");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /** Entries from before the run had a folder, or while its disk is full. */
    private static final StringBuilder unwritten = new StringBuilder();

    private static Secrets secrets = Secrets.NONE;
    private static Secrets ofVariables = Secrets.NONE;
    private static Consumer<String> echo = line -> {};
    private static @Nullable Path file;

    private DiagnosticLog() {}

    /** Begins a command's log. Each line also goes to {@code verbose}. */
    public static synchronized void start(Consumer<String> verbose) {
        unwritten.setLength(0);
        secrets = Secrets.NONE;
        ofVariables = Secrets.NONE;
        echo = verbose;
        file = null;
    }

    /** Keeps a plan's secrets out of every later entry, and out of {@link #withoutVariables}. */
    public static synchronized void hide(Plan plan) {
        ofVariables = plan.secrets();
        hide(PlanSecrets.of(plan));
    }

    /** A runtime's or an engine's message as it may be printed, without the values of the plan's variables. */
    public static synchronized String withoutVariables(String message) {
        return ofVariables.redact(message);
    }

    /** Keeps these values out of every later entry. */
    public static synchronized void hide(Secrets more) {
        secrets = secrets.and(more);
    }

    /** As {@link #hide(Secrets)}, for one value, which may be absent. */
    public static void hide(@Nullable String value, String placeholder) {
        if (value != null) {
            hide(Secrets.NONE.with(value, placeholder));
        }
    }

    /** Appends the entries so far, and all later ones, to the log in a run's folder. */
    public static synchronized void writeTo(Path runFolder) {
        file = runFolder.resolve(FILE_NAME);
        flush();
    }

    public static synchronized Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** Until the result is closed, this thread's entries carry the trial's name. */
    public static MDC.MDCCloseable inTrial(String name) {
        return MDC.putCloseable(TRIAL_KEY, name);
    }

    static synchronized void append(ILoggingEvent event) {
        String trial = event.getMDCPropertyMap().get(TRIAL_KEY);
        String text = event.getFormattedMessage() + "\n" + ThrowableProxyUtil.asString(event.getThrowableProxy());
        String safe = URL_CREDENTIALS.matcher(secrets.redact(text)).replaceAll("<credentials>@");
        String entry = "%s %-5s %s%s: %s"
                .formatted(
                        TIME.format(event.getInstant()),
                        event.getLevel(),
                        trial == null ? "" : "[" + trial + "] ",
                        ClassUtils.getShortClassName(event.getLoggerName()),
                        TerminalText.lines(safe.strip()).replace("\n", "\n    "));
        unwritten.append(entry).append('\n');
        flush();
        if (event.getMarkerList() == null || !event.getMarkerList().contains(PRINTED)) {
            entry.lines().forEach(echo);
        }
    }

    private static void flush() {
        try {
            if (file != null) {
                Files.writeString(file, unwritten, CREATE, APPEND);
                unwritten.setLength(0);
                if (Files.size(file) > MAX_BYTES) {
                    Files.move(file, file.resolveSibling(FILE_NAME + ".1"), StandardCopyOption.REPLACE_EXISTING);
                    Files.createFile(file);
                }
            }
        } catch (IOException e) {
            // The run matters more than its log, so it goes on, and the next entry tries again.
            unwritten.delete(0, Math.max(0, unwritten.length() - MAX_BYTES));
        }
    }
}
