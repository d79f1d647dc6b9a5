package dev.throttlelab.runtime.url;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpareCpusTest {
    /** A network card, and a bridge for containers. */
    private static final List<SpareCpus.Subnet> LOCAL =
            List.of(new SpareCpus.Subnet(address("192.0.2.7"), 32), new SpareCpus.Subnet(address("198.51.100.1"), 25));

    @ParameterizedTest
    @CsvSource({
        "192.0.2.8, true",
        "198.51.100.128, true",
        "2001:db8::1, true",
        "192.0.2.7, false",
        "198.51.100.127, false",
        "127.0.0.2, false",
        "0.0.0.0, false",
        "192.0.2.8 ::1, false"
    })
    void aServiceIsElsewhereOnlyIfNoneOfItsAddressesMayBeOnThisMachine(String addresses, boolean elsewhere) {
        List<InetAddress> all =
                Stream.of(addresses.split(" ", -1)).map(SpareCpusTest::address).toList();

        assertThat(SpareCpus.isElsewhere(all, LOCAL)).isEqualTo(elsewhere);
    }

    private static InetAddress address(String literal) {
        return NetUtil.createInetAddressFromIpAddressString(literal);
    }
}
