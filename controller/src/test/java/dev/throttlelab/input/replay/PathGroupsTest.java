package dev.throttlelab.input.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathGroupsTest {
    @ParameterizedTest
    @CsvSource({
        "/, /",
        "/?key=secret, /",
        "/api/v2/items/17/?key=secret, /api/v2/items/{n}/",
        "/cart;jsessionid=secret, /cart",
        "/find%3Fkey=secret, /{id}",
        "/orders/123e4567-e89b-12d3-a456-426614174000, /orders/{id}",
        "/reset/kXqLmZpRtYvWbNcJ, /reset/{id}",
        "/users/ann@example.test, /users/{id}",
        "/assets/app.3f2a91c0.js, /assets/{id}.js",
        "/a/b/c/d/e/f/g/h/i/j/k/l, /a/b/c/d/e/f/g/h/i/j/..."
    })
    void aNameHasNoQueryNumberOrToken(String target, String name) {
        assertThat(namesOf(Collections.nCopies(5, target))).containsExactly(name);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "4, 40", "19, 1000"})
    void aRarePartOfAPathIsNotKept(int times, int others) {
        List<String> targets = new ArrayList<>(Collections.nCopies(others, "/users/me"));
        Stream.of("/reset/Xk9fQamZ", "/users/john.smith", "/Xk9fQamZ")
                .forEach(target -> targets.addAll(Collections.nCopies(times, target)));

        assertThat(namesOf(targets)).isSubsetOf("/users/me", "/users/{name}", "/{name}/{name}", "/{name}");
    }

    @Test
    void manyWordsInOnePlaceAreValues() {
        assertThat(namesOf(Stream.concat(
                                IntStream.range(0, 500).mapToObj(i -> "/users/" + word(i % 50) + "/posts"),
                                IntStream.range(0, 40).mapToObj(i -> i < 20 ? "/admin/users" : "/admin/posts"))
                        .toList()))
                .containsExactlyInAnyOrder("/users/{name}/posts", "/admin/users", "/admin/posts");
    }

    @Test
    void aScannerDoesNotHideTheRoutes() {
        assertThat(namesOf(IntStream.range(0, 1000)
                        .mapToObj(i -> i % 2 == 0 ? "/" + word(i) + ".php" : i % 20 == 1 ? "/cart" : "/items/" + i)
                        .toList()))
                .containsExactlyInAnyOrder("/items/{n}", "/cart", "/{name}.php");
    }

    @Test
    void theRarestPatternsShareOneName() {
        Stream<String> rare = IntStream.range(0, 400).mapToObj(i -> "/" + word(i / 40) + "/" + word(i % 10));

        assertThat(namesOf(Stream.concat(rare, Collections.nCopies(20, "/zz").stream())
                        .toList()))
                .hasSize(31)
                .contains("/zz", "other");
    }

    private static Set<String> namesOf(List<String> targets) {
        PathGroups groups = new PathGroups(targets.stream()
                .map(target -> PathGroups.Sample.of("GET", target))
                .toList());
        List<Integer> positions =
                targets.stream().map(target -> groups.groupOf("GET", target)).toList();
        return positions.stream().map(at -> groups.groups().get(at).name()).collect(Collectors.toSet());
    }

    private static String word(int number) {
        return Character.toString('a' + number / 26 % 26) + Character.toString('a' + number % 26);
    }
}
