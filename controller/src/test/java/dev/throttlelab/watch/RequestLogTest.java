package dev.throttlelab.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.input.accesslog.LogOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestLogTest {
    @Test
    void aWebSocketSessionIsNoRequestAndTheNotesSayWhatWasRead(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("log"), List.of("1709632802.500 101 2.400", "1709632800.600 200 0.200"));

        RequestLog log =
                new RequestLog(file, new LogOptions(null, null, "$msec $status $request_time"), 1_709_632_800_000_000L);

        assertThat(log.between(0, 5_000_000_000L)).containsExactly(new TimeSpan(400_000_000, 600_000_000));
        assertThat(String.join("\n", Diagnostic.messages(log.notes)))
                .contains("duration from $request_time in s", "skipped 1 request of the log that switched protocol");
    }
}
