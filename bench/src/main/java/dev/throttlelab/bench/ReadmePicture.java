package dev.throttlelab.bench;

import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.html.Browser;
import dev.throttlelab.store.RunFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** For {@code bench/html picture}: a run's report, from its top to the end of the picture of its worst episode. */
final class ReadmePicture {
    private ReadmePicture() {}

    /** Takes a folder to write the page in, the run's folder, and the PNG file to write. */
    public static void main(String[] args) throws IOException {
        String page = Format.HTML.render(Report.read(RunFolder.open(Path.of(args[1]))));
        Browser.Window window = new Browser.Window(1040, "light", true);
        try (Browser browser = new Browser(Path.of(args[0]))) {
            browser.open(page, window);
            if (browser.all("#worst").isEmpty()) {
                throw new IllegalArgumentException(args[1] + " has no measured requests to picture");
            }
            Number bottom =
                    (Number) browser.evaluate("document.getElementById('worst').getBoundingClientRect().bottom");
            byte[] png = browser.picture(window.width(), bottom.longValue() + 32);
            System.out.println(Files.write(Path.of(args[2]), png) + ": " + png.length / 1000 + " KB");
        }
    }
}
