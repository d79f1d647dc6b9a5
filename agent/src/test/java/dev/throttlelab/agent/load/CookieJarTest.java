package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.DateFormatter;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CookieJarTest {
    /** The cookies are set, in turn, by a response to {@code /user/login?next=/a/b}. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sid=gone; Max-Age=0 & sid=live; Path=/                 | /user/me    | sid=live
            a=1; Path=/ & b=2; Path=/ & a=3; Path=/                | /           | a=3; b=2
            a=1; Path=/ & a=; Path=/; Max-Age=-1                   | /           |
            a=1 & a=; Expires=Thu, 01 Jan 1970 00:00:00 GMT        | /user       |
            a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT | /user       | a=1
            a=1; Expires=Fri, 31-Dec-9999 23:59:59 GMT             | /user       | a=1
            a=1; Path=/ & a=2; Path=/shop                          | /shop/cart  | a=2; a=1
            a=1; Path=/shop                                        | /shop?q=1   | a=1
            a=1; Path=/shop                                        | /shopping   |
            a=1                                                    | /user/me    | a=1
            a=1; Path=relative                                     | /           |
            a=1; Path=/; Secure; Domain=shop.example; SameSite=Lax | /           | a=1
            a="x y"; Path=/ & b=c=d,e; Path=/ & empty=; Path=/     | /           | a="x y"; b=c=d,e; empty=
            nonsense & =1 & a=1; Path=/                            | /           | a=1
            """)
    void keepsCookiesAsABrowserDoes(String set, String target, String sent) {
        CookieJar jar = CookieJar.EMPTY.with(List.of(set.split(" & ")), "", "/user/login?next=/a/b");

        assertThat(header(jar, "", target, Map.of())).isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource({
        "a.example.com, a=1, a.example.com, a=1",
        "a.example.com, a=1, b.example.com,",
        "a.example.com, a=1, '', a=1",
        "'', a=1, b.example.com, a=1",
        "a.example.com, a=1; Domain=.Example.com, b.example.com, a=1",
        "a.example.com, a=1; Domain=example.com, badexample.com,",
        "a.example.com, a=1; Domain=other.example, other.example,"
    })
    void keepsApartOnlyTheHostsThatAPlanNames(String from, String set, String to, String sent) {
        assertThat(header(CookieJar.EMPTY.with(List.of(set), from, "/"), to, "/", Map.of()))
                .isEqualTo(sent);
    }

    @Test
    void thePlansOwnHeaderWinsForTheNamesThatItHas() {
        CookieJar jar = CookieJar.EMPTY.with(List.of("sid=jar", "lang=en"), "", "/");

        assertThat(header(jar, "", "/", Map.of("Cookie", "x=1; sid=mine;"))).isEqualTo("x=1; sid=mine; lang=en");
    }

    @Test
    void aCookieThatExpiresThisMomentIsDeleted() {
        String now = "a=1; Expires=" + DateFormatter.format(Date.from(Instant.now()));

        assertThat(CookieJar.EMPTY.with(List.of("a=0", now), "", "/").isEmpty()).isTrue();
    }

    @Test
    void aCookieCannotAddAHeader() {
        assertThat(CookieJar.EMPTY.with(List.of("a=1\r\nX-Admin: 1"), "", "/").isEmpty())
                .isTrue();
    }

    private static String header(CookieJar jar, String host, String target, Map<String, String> headers) {
        return jar.addTo(new OutboundRequest("GET", target, "", headers, null, null), host)
                .headers()
                .get("Cookie");
    }
}
