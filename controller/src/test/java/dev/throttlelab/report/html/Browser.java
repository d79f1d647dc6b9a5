package dev.throttlelab.report.html;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.security.auth.module.UnixSystem;
import dev.throttlelab.store.result.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium from the PATH, which opens pages as files and keeps what they logged and asked for. */
public final class Browser implements AutoCloseable {
    private final ChromeDriver driver;
    private final Path folder;
    private int pages;

    /** Skips the calling tests when Chromium or its driver is absent, and never downloads either. */
    public Browser(Path folder) {
        this.folder = folder;
        Optional<File> chromium = onPath("chromium", "chromium-browser", "google-chrome");
        Optional<File> chromedriver = onPath("chromedriver");
        assumeTrue(chromium.isPresent() && chromedriver.isPresent(), "needs chromium and chromedriver on the PATH");
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.get())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-domain-reliability",
                        "--no-pings",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND",
                        "--hide-scrollbars",
                        "--disable-dev-shm-usage");
        if (new UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox");
        }
        LoggingPreferences logs = new LoggingPreferences();
        logs.enable(LogType.BROWSER, Level.WARNING);
        logs.enable(LogType.PERFORMANCE, Level.ALL);
        options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver.get())
                        .build(),
                options);
    }

    /** How a reader's window is set up. */
    public record Window(int width, String scheme, boolean scripts) {
        public static final Window USUAL = new Window(1200, "light", true);
    }

    /** Opens the page and forgets what earlier ones logged. Gives its address. */
    public String open(String html, Window window) throws IOException {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", window.width(), "height", 900, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", window.scheme()))));
        driver.executeCdpCommand("Emulation.setScriptExecutionDisabled", Map.of("value", !window.scripts()));
        driver.get("about:blank");
        complaints();
        requests();
        String address = Files.writeString(folder.resolve(pages++ + ".html"), html)
                .toUri()
                .toString();
        driver.get(address);
        return address;
    }

    /** Runs a script, and returns once the page has drawn what it set off. */
    public void run(String script) {
        driver.executeAsyncScript(
                script + "; requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])));");
    }

    /** Presses a key wherever the focus is. */
    void press(Keys key) {
        new Actions(driver).sendKeys(key).perform();
    }

    /** Returns once the expression is true, and fails if it is not within the driver's time limit for scripts. */
    void await(String expression) {
        driver.executeAsyncScript(
                "const check = () => (" + expression + ") ? arguments[0]() : setTimeout(check, 20); check();");
    }

    /** A PNG of the page's top, so many pixels high. */
    public byte[] picture(int width, long height) {
        Map<String, Object> clip = Map.of("x", 0, "y", 0, "width", width, "height", height, "scale", 1);
        Object png = driver.executeCdpCommand(
                        "Page.captureScreenshot", Map.of("captureBeyondViewport", true, "clip", clip))
                .get("data");
        return Base64.getDecoder().decode((String) png);
    }

    public Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Evaluates an expression in a frame of the page. */
    Object evaluateIn(WebElement frame, String expression) {
        driver.switchTo().frame(frame);
        try {
            await("document.readyState === 'complete' && location.href === 'about:srcdoc'");
            return evaluate(expression);
        } finally {
            driver.switchTo().defaultContent();
        }
    }

    public List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    WebElement one(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** The console's warnings and errors since they were last asked for. */
    public List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** The addresses requested since they were last asked for, but for those that hold their own data. */
    List<String> requests() throws IOException {
        List<String> addresses = new ArrayList<>();
        for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
            JsonNode event = Json.MAPPER.readTree(entry.getMessage()).path("message");
            if (event.path("method").asText().equals("Network.requestWillBeSent")) {
                addresses.add(event.at("/params/request/url").asText());
            }
        }
        addresses.removeIf(address -> address.startsWith("data:"));
        return addresses;
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static Optional<File> onPath(String... names) {
        return Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst();
    }
}
