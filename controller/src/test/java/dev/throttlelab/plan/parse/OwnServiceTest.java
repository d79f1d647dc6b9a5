package dev.throttlelab.plan.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnServiceTest {
    @TempDir
    Path folder;

    @Test
    void anImageTargetKeepsItsCaseAndSplitsItsCommand() throws IOException {
        Files.createDirectory(folder.resolve("Conf"));
        Cell cell = read("""
                target:
                  image: Api:${TAG}
                  command: node "my app.js" --x='a b' $${PORT}
                  mounts: [./Conf:/etc/app:ro, data:/data]
                  services: {Db: {image: redis, port: 6379, env: {a.B: 1}}}
                load: {rate: 1, tls: {}}
                """);
        Target.Image image = (Target.Image) cell.target();
        assertThat(image.image()).isEqualTo("Api:1.2");
        assertThat(image.command()).containsExactly("node", "my app.js", "--x=a b", "${PORT}");
        assertThat(image.mounts())
                .containsExactly(
                        new Target.Mount(folder.resolve("Conf").toString(), "/etc/app", true),
                        new Target.Mount("data", "/data", false));
        Target.Image needed = (Target.Image) cell.service("Db").source();
        assertThat(cell.dependencies()).containsExactly(new Service("Db", needed, 1, Limits.NONE));
        assertThat(needed)
                .extracting(Target.Image::image, Target.Image::env, Target.Image::port)
                .containsExactly("redis", Map.of("a.B", SecretText.plain("1")), 6379);
        assertThat(image.written().image()).isEqualTo("Api:${TAG}");
        assertThat(cell.load().tls()).isEqualTo(new Load.Tls(null, false, null, null));
    }

    @Test
    void aUrlsPathIsTheRequestOrAPrefix() {
        String plan = "target: {url: 'HTTP://Api.test:81/v 1/?k=é'}\nload: {rate: 1}";
        assertThat(((Target.Url) InlinePlans.cell(plan).target()).url().value()).isEqualTo("http://api.test:81");
        assertThat(InlinePlans.cell(plan).load().requests())
                .extracting(Load.Request::path)
                .containsExactly("/v%201/?k=%C3%A9");
        assertThat(InlinePlans.cell(plan, "load.values.id=1..5", "load.path=/a%2F😀/{{ id }}?x=1")
                        .load()
                        .requests())
                .extracting(Load.Request::path)
                .containsExactly("/v%201/a%2F%F0%9F%98%80/{{id}}?x=1&k=%C3%A9");
    }

    @ParameterizedTest
    @CsvSource({"https://ann:${PASSWORD}@api.test/v1, ann:p@ss/w:rd", "${URL}, ann:hunter2"})
    void aUrlsUserBecomesASecretHeader(String url, String user) {
        Plan plan = InlinePlans.read("load: {rate: 1}", "target.url=['" + url + "']");
        Cell cell = plan.cells().get(0);
        String encoded = Base64.getEncoder().encodeToString(user.getBytes(UTF_8));
        assertThat(cell.load().requests().get(0).headers().get("Authorization").value())
                .isEqualTo("Basic " + encoded);
        assertThat(cell.load().tls()).isNotNull();
        assertThat(cell + plan.secrets().redact(user + encoded)).doesNotContain(user.substring(4), encoded);
    }

    @Test
    void aMapIsSentAsJsonWithItsTypesAndItsSecretsHidden() {
        Plan plan = InlinePlans.read(
                "target: {image: a}\nload: {rate: 1, requests: {method: post, body: {n: 1.50, s: '2', z: 010, b: True, l: [null], k: '${TOKEN}'}}}");
        Load.Request request = plan.cells().get(0).load().requests().get(0);
        assertThat(request.name()).isEqualTo("POST /");
        assertThat(request.body().value())
                .isEqualTo("{\"n\":1.50,\"s\":\"2\",\"z\":\"010\",\"b\":true,\"l\":[null],\"k\":\"s3cr\\\"et\"}");
        assertThat(request.headers()).containsExactly(entry("Content-Type", SecretText.plain("application/json")));
        assertThat(plan.cells() + plan.secrets().redact(request.body().value())).doesNotContain("s3cr");
    }

    @Test
    void filesAreReadBesideThePlanAndAChangeShowsInSettings() throws IOException {
        String plan =
                "target: {image: a}\nload: {rate: 1, values: {id: ids.txt, too: {file: ids.txt}}, requests: [{body_file: b.bin}]}";
        Files.writeString(folder.resolve("ids.txt"), "\uFEFFa\r\n\r\nb\r\n");
        Files.write(folder.resolve("b.bin"), new byte[] {-1, 0});
        Cell before = read(plan);
        assertThat(before.load().values().values())
                .extracting(values -> List.of(values.pick(0, 0), values.pick(1, 0)))
                .containsExactly(List.of("a", "b"), List.of("a", "b"));
        assertThat(before.load().requests().get(0).binaryBody()).containsExactly(-1, 0);
        Files.writeString(folder.resolve("b.bin"), "other");
        assertThat(read(plan).settings())
                .containsEntry("load.values.id", before.settings().get("load.values.id"))
                .doesNotContainEntry("load.requests", before.settings().get("load.requests"));
    }

    private Cell read(String text) {
        return PlanReader.read(text, folder.resolve("plan.yaml"), List.of(), InlinePlans.ENVIRONMENT)
                .cells()
                .get(0);
    }
}
