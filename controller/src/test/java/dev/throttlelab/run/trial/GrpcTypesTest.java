package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ReflectionOrder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.GrpcSectionTest;
import dev.throttlelab.plan.parse.InlinePlans;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class GrpcTypesTest {
    private final List<ReflectionOrder> asked = new ArrayList<>();
    private final List<String> logins = new ArrayList<>();
    private final GrpcTypes types = new GrpcTypes();

    @Test
    void reflectionIsAskedWithTheMetadataThatIsKnownAndForPackedTypes() throws IOException {
        String call = "{grpc: shop.Items/Get, headers: {key: 'k-${TAG}', token: '{{got}}'},"
                + " body: {extra: {'@type': x/shop.Item}}}";

        assertThat(types(call, 0)).isEqualTo(GrpcSectionTest.descriptors());
        assertThat(asked).singleElement().satisfies(order -> {
            assertThat(order.headers()).isEqualTo(Map.of("key", "k-1.2"));
            assertThat(order.symbols()).containsExactly("shop.Items", "shop.Item");
        });
    }

    @Test
    void aTargetIsAskedOnlyBeforeItsFirstWindow() throws IOException {
        assertThat(types("{grpc: shop.Items/Get}", 0)).isEqualTo(types("{grpc: shop.Items/Get}", 0));
        assertThat(asked).hasSize(1);
        assertThat(logins).isEmpty();
    }

    @Test
    void guardedReflectionGetsTheTokenThatTheSetupCaptures() throws IOException {
        assertThat(types("{grpc: shop.Items/Get, headers: {authorization: 'Bearer {{got}}'}}", 16))
                .isEqualTo(GrpcSectionTest.descriptors());
        assertThat(logins).containsExactly("/login");
    }

    @Test
    void aLoadWithoutCallsAsksNothing() throws IOException {
        assertThat(types("{path: /}", 0)).isNull();
        assertThat(asked).isEmpty();
    }

    @Test
    void whatAnotherTrialWouldGetTooIsABadPlan() {
        assertThatThrownBy(() -> types("{grpc: shop.Items/Got}", 0))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining("the target has no method shop.Items/Got; did you mean Get?");
        assertThatThrownBy(() -> types("{grpc: shop.Items/Get}", 12))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContainingAll("no gRPC reflection", "load.proto");
        assertThatThrownBy(() -> types("{grpc: shop.Items/Get}", 16)).isInstanceOf(BadPlanException.class);
        assertThatThrownBy(() -> types("{grpc: shop.Items/Get}", 14)).isInstanceOf(RuntimeFault.class);
    }

    private byte @Nullable [] types(String request, int status) throws IOException {
        Load load = InlinePlans.read("""
                        target: {command: ./shop}
                        load: {rate: 10, setup: [{path: /login, capture: {got: /token}}], requests: [%s]}
                        """.formatted(request)).cells().get(0).load();
        byte[] descriptors = GrpcSectionTest.descriptors();
        return types.of(
                load,
                Endpoint.plain("127.0.0.1", 1),
                order -> {
                    asked.add(order);
                    return new ReflectionOrder.Reply(
                            order.headers().containsValue("Bearer t0ken") ? 0 : status, descriptors);
                },
                login -> {
                    login.forEach(sent -> logins.add(sent.path()));
                    return new LoadOrder.Captured(Map.of("t0ken", "got"), false);
                });
    }
}
