package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class ShopController {
    private static final int PAGE_ITEMS = 100;
    private static final int SEARCHED_ITEMS = 3000;
    private static final int HASH_ROUNDS = 20_000;

    record Item(int id, String name, String description, int cents) {}

    record Match(Item item, long score) {}

    record Credentials(@Nullable String user, @Nullable String password) {}

    private final JdbcClient database;
    private final double extraPercent;

    ShopController(JdbcClient database, @Value("${EXTRA_WORK_PERCENT:0}") double extraPercent) {
        this.database = database;
        this.extraPercent = extraPercent;
    }

    /** Asks the database, so that the service is ready only once its pool is. */
    @GetMapping("/health")
    String health() {
        return database.sql("select 'ok'").query(String.class).single();
    }

    @GetMapping("/items/{first}")
    List<Item> page(@PathVariable int first) {
        List<Item> items = items(first, scaled(PAGE_ITEMS));
        if (items.isEmpty()) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND);
        }
        return items;
    }

    @GetMapping("/search")
    List<Match> search(@RequestParam String q) {
        String query = q.toLowerCase(Locale.ROOT);
        return items(0, scaled(SEARCHED_ITEMS)).stream()
                .map(item -> new Match(item, occurrences(query, item.description())))
                .filter(match -> match.score() > 0)
                .sorted(Comparator.comparingLong(Match::score).reversed())
                .limit(20)
                .toList();
    }

    @PostMapping("/login")
    Map<String, String> login(@RequestBody Credentials credentials) throws GeneralSecurityException {
        String user = credentials.user();
        String password = credentials.password();
        if (user == null || user.isEmpty() || password == null) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "the body must have a user and a password");
        }
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(password.toCharArray(), user.getBytes(UTF_8), scaled(HASH_ROUNDS), 256))
                .getEncoded();
        return Map.of("token", HexFormat.of().formatHex(key));
    }

    private List<Item> items(int first, int count) {
        return database.sql("select id, name, description, cents from item where id >= ? order by id limit ?")
                .params(first, count)
                .query((row, number) -> new Item(row.getInt(1), row.getString(2), row.getString(3), row.getInt(4)))
                .list();
    }

    /** An amount of work with EXTRA_WORK_PERCENT added. */
    private int scaled(int amount) {
        return (int) Math.round(amount * (1 + extraPercent / 100));
    }

    private static long occurrences(String word, String text) {
        return Arrays.stream(text.toLowerCase(Locale.ROOT).split(" "))
                .filter(word::equals)
                .count();
    }
}
