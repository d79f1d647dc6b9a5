package dev.throttlelab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.report.html.Browser;
import dev.throttlelab.report.html.ExamplePages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/** For {@code bench/html open}: how long a report of 200 cells takes to open, in turns with one of 6. */
final class OpeningSpeed {
    private static final int ROUNDS = 7;
    private static final double TARGET_MS = 2000;

    private OpeningSpeed() {}

    /** Takes a folder to write the pages in. */
    public static void main(String[] args) throws IOException {
        String large = ExamplePages.large();
        String small = ExamplePages.sweep("api");
        double[] largeMs = new double[ROUNDS];
        double[] smallMs = new double[ROUNDS];
        try (Browser browser = new Browser(Path.of(args[0]))) {
            for (int round = 0; round < ROUNDS; round++) {
                largeMs[round] = millisToOpen(browser, large);
                smallMs[round] = millisToOpen(browser, small);
            }
        }
        Arrays.sort(largeMs);
        Arrays.sort(smallMs);
        System.out.println("| Cells | Size | Opens in (median of " + ROUNDS
                + ") | Slowest | Against 6 cells |\n|--:|--:|--:|--:|--:|");
        printRow(6, small, smallMs, smallMs);
        printRow(200, large, largeMs, smallMs);
        System.exit(largeMs[ROUNDS / 2] < TARGET_MS ? 0 : 1);
    }

    /** From the start of navigation until the first charts are on the screen. */
    private static double millisToOpen(Browser browser, String page) throws IOException {
        browser.open(page, Browser.Window.USUAL);
        browser.run("");
        double millis = ((Number) browser.evaluate("performance.now()")).doubleValue();
        if (browser.all("#percentiles .line").isEmpty()) {
            throw new IllegalStateException("the page drew no charts: " + browser.complaints());
        }
        return millis;
    }

    private static void printRow(int cells, String page, double[] sortedMs, double[] smallMs) {
        System.out.printf(
                Locale.ROOT,
                "| %d | %.1f MB | %.0f ms | %.0f ms | %.1f× |%n",
                cells,
                page.getBytes(UTF_8).length / 1e6,
                sortedMs[ROUNDS / 2],
                sortedMs[ROUNDS - 1],
                sortedMs[ROUNDS / 2] / smallMs[ROUNDS / 2]);
    }
}
