package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class GateSecretsIT {
    /** Each version logs the tokens that it is sent. The new one ends when it gets that of a second renewal. */
    @Test
    void theLogOfASideThatFailedHoldsNoneOfItsRenewedTokens(@TempDir Path folder) throws IOException {
        Needs.cgroups();
        Needs.programs("node");
        Files.writeString(folder.resolve("shop.js"), """
                let logins = 0;
                require('http').createServer((request, response) => {
                  if (request.url == '/login') return response.end(`{"token": "swordfish-${process.pid}-${++logins}"}`);
                  console.log('sent', request.url);
                  if (process.env.VERSION == 'new' && request.url.split('-')[2] > 2) process.exit(1);
                  response.end();
                }).listen(process.env.PORT, '127.0.0.1');
                """);
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {command: [node, shop.js], env: {VERSION: [old, new]}}
                load:
                  rate: 20
                  warmup: 0s
                  setup: [{path: /login, capture: {token: /token}}]
                  setup_every: 200ms
                  requests: [{name: me, path: '/{{token}}'}]
                baseline: {target.env.VERSION: old}
                gate: {budget: 1s}
                """);

        Program.Result result = Program.run(folder, "run", "plan.yaml", "--runtime=local", "--out=run");

        StringBuilder kept = new StringBuilder(result.out() + result.err());
        try (Stream<Path> walk = Files.walk(folder.resolve("run"))) {
            for (Path file : walk.filter(Files::isRegularFile).toList()) {
                kept.append(Files.readString(file, ISO_8859_1));
            }
        }
        assertThat(kept.toString().lines().filter(line -> line.contains("sent /")))
                .as(result.err())
                .anyMatch(line -> line.contains("sent /{{token}}"));
        assertThat(kept.toString().lines()).noneMatch(line -> line.contains("swordfish"));
    }
}
