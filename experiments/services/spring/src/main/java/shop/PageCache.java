package shop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The bursts of background work that CACHE_SWEEP adds, for a profile to find. */
@Component
@EnableScheduling
@ConditionalOnProperty(name = "CACHE_SWEEP", havingValue = "1")
class PageCache {
    private static final int CACHED_PAGES = 12_000;
    private static final int PAGE_BYTES = 4096;

    private static final class Page {
        private final byte[] body = new byte[PAGE_BYTES];
        private final int sum;

        Page(int id) {
            Arrays.fill(body, (byte) id);
            sum = checksum(body);
        }
    }

    private final List<Page> pages = new ArrayList<>();

    PageCache() {
        for (int id = 0; id < CACHED_PAGES; id++) {
            pages.add(new Page(id));
        }
    }

    /** Drops the pages that no longer match their checksums. */
    @Scheduled(fixedRate = 2030)
    void sweepCache() {
        pages.removeIf(page -> checksum(page.body) != page.sum);
    }

    private static int checksum(byte[] bytes) {
        int sum = 0x811c9dc5;
        for (byte next : bytes) {
            sum = (sum ^ (next & 0xff)) * 0x01000193;
        }
        return sum;
    }
}
