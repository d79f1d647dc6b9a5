package dev.throttlelab.agent.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names must be the same across starts and builds, or a comparison would find new functions in unchanged code. */
class NamesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            parse.isra.0 | parse
            _ZL5sweepv.cold | sweep
            _ZNK4shop5Cache4findEi | shop::Cache::find
            _ZN4shop5CacheD2Ev | shop::Cache::~Cache
            _ZNSt6vectorIN4shop4ItemESaIS1_EE9push_backERKS1_ | std::vector::push_back
            _ZN4shop4RingILi16EE3addEv | shop::Ring::add
            _ZNSt3BoxILN3gnu6PolicyE2EE4dropEv | std::Box::drop
            _ZThn56_N4shop6Parser4readEv | shop::Parser::read
            _ZZN4shop5serveEvENUlvE0_4_FUNEv | shop::serve
            _ZN4shop4ItemplERKS0_ | _ZN4shop4ItemplERKS0_
            _ZN4shop99cut | _ZN4shop99cut
            _ZN4shop5sweep17h0123456789abcdefE.llvm.42 | shop::sweep
            _ZN4shop4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE | shop::main::{{closure}}
            _RNvCs15kBYyAo9fc_4shop5sweep | _RNvC4shop5sweep
            """)
    void nativeNamesLoseTypesAndHashes(String symbol, String name) {
        assertThat(NativeNames.plain(symbol)).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            shop/Cache | sweep2 | shop.Cache.sweep2
            shop/Cache | lambda$sweep$12 | shop.Cache.lambda$sweep
            java/util/Comparator | lambda$comparingInt$7b0bb60$1 | java.util.Comparator.lambda$comparingInt
            shop/Cache$$Lambda$41.0x00007f20bc002800 | run | shop.Cache$$Lambda.run
            shop/Cache$$Lambda.0x00007f20bc002800 | run | shop.Cache$$Lambda.run
            shop/Cache$$Lambda$41/1831932724 | run | shop.Cache$$Lambda.run
            shop/Cache$2$1 | run | shop.Cache$(anonymous)$(anonymous).run
            jdk/proxy2/$Proxy87 | find | jdk.proxy.$Proxy.find
            shop/Cache$$SpringCGLIB$$0 | sweep | shop.Cache$$SpringCGLIB$$.sweep
            jdk/internal/reflect/GeneratedMethodAccessor9 | invoke | jdk.internal.reflect.GeneratedMethodAccessor.invoke
            libjvm.so | Parker::park | Parker::park
            '' | /usr/lib/libc.so.6 | [libc.so.6]
            '' | unknown_Java | [unknown]
            """)
    void jvmNamesLoseTheirNumbers(String owner, String method, String name) {
        assertThat(JvmSample.plain(owner, method)).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JS:~sweep /srv/build-1/server.js:12:20 | sweep (server.js)
            JS:^sweep /srv/build-2/server.js:14:20 | sweep (server.js)
            JS:*'sweep file:///srv/my shop/server.js:12:20 | sweep (server.js)
            LazyCompile:*sweep /srv/server.js:12 | sweep (server.js)
            JS:~ /srv/node_modules/express/lib/index.js:1:1 | (anonymous) (express/lib/index.js)
            JS:+get size node:internal/url:3:4 | get size (node:internal/url)
            Builtin:ArrayMap | Builtin:ArrayMap
            """)
    void nodesNamesLoseTheirTierAndLine(String listed, String name) {
        assertThat(PerfMap.plain(listed)).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource({
        "node --prof server.js, true",
        "node -r setup --log-deopt server.js, true",
        "node server.js --log-level info, false",
        "node server.js --profile prod, false"
    })
    void onlyV8sOwnFlagsAskForItsLog(String command, boolean asks) {
        assertThat(NodeFiles.LOG_FLAG.matcher(command.replace(' ', '\0')).find())
                .isEqualTo(asks);
    }

    @Test
    void aReusedAddressHasTheNameThatItHadAtTheTime(@TempDir Path folder) throws IOException {
        String first = "1000 100 old\nnot a line\n";
        Path file = Files.writeString(folder.resolve("map"), first + "1040 10 new\n2000 10 unfinished");

        try (PerfMap map = new PerfMap(FileChannel.open(file))) {
            assertThat(map.functionAt(0x1044, first.length())).isEqualTo("old");
            assertThat(map.functionAt(0x1044, map.size())).isEqualTo("new");
            assertThat(map.functionAt(0x1100, map.size())).isNull();
            assertThat(map.functionAt(0x2000, map.size())).isNull();
        }
    }
}
