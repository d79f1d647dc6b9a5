package dev.throttlelab.analysis.profile;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameKindTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            io.acme.shop.PageCache.sweepCache | OWN
            net.acme.Cart.add | OWN
            io.netty.channel.Channel.write | LIBRARY
            io.copyBuffer | LIBRARY
            io.discard.Write | LIBRARY
            net.(*conn).Read | LIBRARY
            net/http.HandlerFunc.ServeHTTP | LIBRARY
            cloneOrder (server.js) | OWN
            _sweepCache (server.js) | OWN
            log.flush (server.js) | OWN
            cloneDeep (lodash/cloneDeep.js) | LIBRARY
            clone_tree | OWN
            Pyramid::build | OWN
            __clone3 | PLUMBING
            _start | PLUMBING
            _PyEval_EvalFrameDefault | PLUMBING
            _int_malloc | LIBRARY
            """)
    void aNameThatOnlyBeginsLikeALibrarysIsTheServicesOwn(String name, FrameKind kind) {
        assertThat(FrameKind.of(name)).isEqualTo(kind);
    }
}
