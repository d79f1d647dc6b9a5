package dev.throttlelab.input.k6;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.K6Scenario;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Secrets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Reads a script through {@code k6 inspect} and {@code k6 archive}, which run its init code and send no request. */
public final class K6ScriptReader {
    /** Init code may build on the address, but cannot use it. */
    private static final String NO_TARGET = "http://target.invalid";

    /** {@code k6 inspect} lacks this default of {@code k6 run}, and would refuse a script that relies on it. */
    private static final String RUN_DEFAULTS = "{\"vus\": 1}";

    private static final long TIMEOUT_SECONDS = 120;
    private static final int CHECKSUM_DIGITS = 12;

    /** Hiding a shorter value, such as a rate, would garble unrelated text. */
    private static final int MIN_HIDDEN_LENGTH = 6;

    private K6ScriptReader() {}

    /** Throws {@link BadPlanException} if k6 is missing or refuses the script. */
    public static K6Script read(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new BadPlanException("there is no file " + file);
        }
        try {
            List<K6Scenario> scenarios = K6Options.scenarios(K6Command.JSON.readTree(ask(
                    file,
                    NO_TARGET,
                    RUN_DEFAULTS,
                    "inspect",
                    "--execution-requirements",
                    "--config=/dev/stdin",
                    file.toString())));
            List<String> files = filesOf(ask(file, NO_TARGET, "", "archive", "--archive-out=-", file.toString()));
            if (files.stream().noneMatch(text -> text.contains(K6Script.BASE_URL))) {
                throw new BadPlanException("the script never reads BASE_URL, so its requests would go elsewhere;"
                        + " begin their URLs with __ENV.BASE_URL");
            }
            // Without the files' paths, so that a copy in another folder is the same script.
            List<String> digests =
                    files.stream().map(DigestUtils::sha256Hex).sorted().toList();
            String checksum = DigestUtils.sha256Hex(digests + " " + scenarios).substring(0, CHECKSUM_DIGITS);
            return new K6Script(file, checksum, scenarios, variablesNamedIn(files));
        } catch (IOException e) {
            throw new BadPlanException(K6Command.MISSING);
        }
    }

    /** A module that lies beside {@code file}, with all that it imports or opens and the variables, for {@code k6 run}. */
    public static byte[] archive(Path file, String module, String baseUrl) {
        return ask(file, baseUrl, module, "archive", "--archive-out=-", "-");
    }

    private static byte[] ask(Path file, String baseUrl, String input, String... arguments) {
        ProcessBuilder k6 = K6Command.of(file, arguments);
        k6.command().add("--include-system-env-vars");
        k6.environment().put(K6Script.BASE_URL, baseUrl);
        try {
            return output(k6.start(), input);
        } catch (IOException | ExecutionException e) {
            throw new BadPlanException(K6Command.MISSING);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BadPlanException("interrupted while k6 read the script");
        }
    }

    private static byte[] output(Process process, String input)
            throws IOException, InterruptedException, ExecutionException {
        try {
            FutureTask<byte[]> out = drain(process.getInputStream());
            FutureTask<byte[]> log = drain(process.getErrorStream());
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new BadPlanException("k6 had not read the script after " + TIMEOUT_SECONDS + " s");
            }
            if (process.exitValue() != 0) {
                String error = new String(log.get(), UTF_8)
                        .lines()
                        .flatMap(line -> K6Command.error(line).stream())
                        .reduce((earlier, later) -> later)
                        .orElse("it exited with code " + process.exitValue());
                // Which variables the script reads is not known yet.
                throw new BadPlanException(
                        "k6 refused the script: " + K6Command.shown(error, variables(name -> !name.endsWith("PWD"))));
            }
            return out.get();
        } finally {
            process.destroyForcibly();
        }
    }

    private static FutureTask<byte[]> drain(InputStream stream) {
        FutureTask<byte[]> all = new FutureTask<>(stream::readAllBytes);
        new Thread(all, "k6-output").start();
        return all;
    }

    /** The script, and all that it imports or opens, with one character for each byte. */
    private static List<String> filesOf(byte[] archive) throws IOException {
        List<String> files = new ArrayList<>();
        try (TarArchiveInputStream tar = new TarArchiveInputStream(new ByteArrayInputStream(archive))) {
            for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
                if (entry.getSize() > 0 && !entry.getName().equals("metadata.json")) {
                    files.add(new String(tar.readAllBytes(), ISO_8859_1));
                }
            }
        }
        return files;
    }

    private static Secrets variablesNamedIn(List<String> files) {
        List<String> readers =
                files.stream().filter(text -> text.contains("__ENV")).toList();
        return variables(name -> readers.stream()
                .anyMatch(Pattern.compile("\\b" + Pattern.quote(name) + "\\b").asPredicate()));
    }

    private static Secrets variables(Predicate<String> named) {
        return new Secrets(
                System.getenv().entrySet().stream()
                        .filter(variable ->
                                variable.getValue().length() >= MIN_HIDDEN_LENGTH && named.test(variable.getKey()))
                        .collect(Collectors.toMap(
                                Map.Entry::getValue, variable -> "${" + variable.getKey() + "}", (one, same) -> one)),
                Map.of());
    }
}
