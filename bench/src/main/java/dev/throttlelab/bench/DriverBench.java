package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;

import dev.throttlelab.bench.Generator.Figures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The driver beside its peers, for {@code bench/driver}. Generators take turns, since a machine's speed drifts. */
public final class DriverBench {
    private static final String BEFORE = "before=";
    static final int PRECISE_RATE = 1000;
    static final int HEAVY_RATE = 20_000;

    private final Programs programs;
    private final Nginx nginx;
    private final boolean quick;

    private DriverBench(Programs programs, Nginx nginx, boolean quick) {
        this.programs = programs;
        this.nginx = nginx;
        this.quick = quick;
    }

    /** Takes the parts to run, and {@code quick} for runs too short to measure anything. */
    public static void main(String[] args) throws Exception {
        List<String> parts = List.of(args);
        try (Programs programs = new Programs();
                Nginx nginx = new Nginx(programs)) {
            DriverBench bench = new DriverBench(programs, nginx, parts.contains("quick"));
            List<Generator> peers = Stream.of("wrk2", "k6")
                    .filter(Programs::isOnPath)
                    .<Generator>map(name -> new Peer(name, programs))
                    .toList();
            if (parts.contains("rate")) {
                bench.withDriver(HEAVY_RATE, peers, bench::rate);
            }
            if (parts.contains("precision")) {
                bench.withDriver(PRECISE_RATE, peers, bench::precision);
            }
            if (parts.contains("url")) {
                new UrlBench(programs, bench.quick).run();
            }
            if (parts.contains("freeze")) {
                bench.withDriver(PRECISE_RATE, peers, bench::freeze);
            }
            if (parts.contains("memory")) {
                bench.memory(peers);
            }
            if (parts.contains("protocols")) {
                String before = parts.stream()
                        .filter(word -> word.startsWith(BEFORE))
                        .map(word -> word.substring(BEFORE.length()))
                        .findFirst()
                        .orElse(null);
                new ProtocolBench(programs, bench.quick).run(nginx, before);
            }
        }
    }

    private interface Part {
        void run(List<Generator> generators) throws Exception;
    }

    private void withDriver(int rate, List<Generator> peers, Part part) throws Exception {
        try (OwnDriver driver = new OwnDriver(rate)) {
            System.out.printf(
                    "%nFor %d a second, the driver warmed itself up in %s s.%n", rate, number(driver.warmupSeconds, 1));
            // In place of a trial's warm-up.
            driver.atRate(nginx.port, rate, quick ? 1 : 5);
            part.run(Stream.concat(Stream.of(driver), peers.stream()).toList());
        }
    }

    private void rate(List<Generator> generators) throws Exception {
        record Round(Figures figures, double ratio) {}
        int seconds = quick ? 1 : 4;
        Generator wrk = new Peer("wrk", programs);
        Map<String, List<Round>> byGenerator = new LinkedHashMap<>();
        for (int round = 0; round < rounds(); round++) {
            Figures reference = wrk.atMaxRate(nginx.port, 0, seconds);
            add(byGenerator, wrk, new Round(reference, 1));
            for (Generator generator : generators) {
                Figures figures = generator.atMaxRate(nginx.port, (int) (1.3 * reference.rate()), seconds);
                add(byGenerator, generator, new Round(figures, figures.rate() / reference.rate()));
            }
        }
        MarkdownTable table = new MarkdownTable("Generator", "Top rate per second", "÷ wrk's", "CPU per request, µs");
        byGenerator.forEach((name, all) -> table.row(
                name,
                median(all, each -> each.figures().rate(), 0),
                median(all, Round::ratio, 2),
                median(all, each -> each.figures().cpuMicrosPerRequest(), 1)));
    }

    private void precision(List<Generator> generators) throws Exception {
        record Round(double errorP50, double errorP95, double errorP99, Figures floor) {}
        int seconds = quick ? 4 : 6;
        Map<String, List<Round>> byGenerator = new LinkedHashMap<>();

        for (int round = 0; round < rounds(); round++) {
            for (Generator generator : generators) {
                double[] errors;
                try (ArrivalClock clock = new ArrivalClock()) {
                    generator.atRate(clock.port(), PRECISE_RATE, seconds);
                    errors = clock.errors(PRECISE_RATE, seconds);
                }
                add(
                        byGenerator,
                        generator,
                        new Round(
                                errors[errors.length / 2],
                                errors[errors.length * 95 / 100],
                                errors[errors.length * 99 / 100],
                                generator.atRate(nginx.port, PRECISE_RATE, quick ? 1 : 5)));
            }
        }
        MarkdownTable table =
                new MarkdownTable("Generator", "Send error p50, µs", "p95", "p99", "Latency of nginx p50, µs", "p99");
        byGenerator.forEach((name, all) -> table.row(
                name,
                median(all, Round::errorP50, 0),
                median(all, Round::errorP95, 0),
                median(all, Round::errorP99, 0),
                median(all, each -> each.floor().p50Micros(), 0),
                median(all, each -> each.floor().p99Micros(), 0)));
    }

    /** Of requests spread evenly over T with a freeze of F, the share s waits longer than F - sT. */
    private void freeze(List<Generator> generators) throws Exception {
        int seconds = quick ? 5 : 10;
        MarkdownTable table = new MarkdownTable("Generator", "p95, ms", "Off the ideal", "p99, ms", "Off the ideal");
        for (Generator generator : generators) {
            FutureTask<Long> freeze = new FutureTask<>(() -> {
                Thread.sleep(seconds * 400L);
                long stopped = nginx.signal("STOP");
                Thread.sleep(2000);
                return nginx.signal("CONT") - stopped;
            });
            new Thread(freeze).start();
            Figures figures = generator.atRate(nginx.port, 200, seconds);
            double frozenMicros = freeze.get() / 1e3;
            table.row(
                    generator.name(),
                    number(figures.p95Micros() / 1e3, 0),
                    MarkdownTable.off(figures.p95Micros(), frozenMicros - 0.05e6 * seconds),
                    number(figures.p99Micros() / 1e3, 0),
                    MarkdownTable.off(figures.p99Micros(), frozenMicros - 0.01e6 * seconds));
        }
    }

    private void memory(List<Generator> peers) throws Exception {
        int seconds = quick ? 1 : 10;
        MarkdownTable table = new MarkdownTable(
                "Generator and load", "Achieved per second", "Peak resident, MB", "Against the first row");
        List<Figures> rows = new ArrayList<>();
        BiConsumer<String, Figures> row = (name, figures) -> {
            rows.add(figures);
            table.row(
                    name,
                    number(figures.rate(), 0),
                    number(figures.peakMegabytes(), 0),
                    MarkdownTable.off(figures.peakMegabytes(), rows.get(0).peakMegabytes()));
        };
        for (int length : List.of(seconds, 10 * seconds)) {
            try (OwnDriver driver = new OwnDriver(HEAVY_RATE)) {
                row.accept(driver.name() + ", " + length + " s", driver.atRate(nginx.port, HEAVY_RATE, length));
            }
        }
        try (OwnDriver driver = new OwnDriver(HEAVY_RATE)) {
            driver.atRate(nginx.port, HEAVY_RATE, 1);
            nginx.signal("STOP");
            row.accept(
                    driver.name() + ", " + seconds + " s, nginx stopped",
                    driver.unanswered(nginx.port, HEAVY_RATE, seconds));
            nginx.signal("CONT");
        }
        for (Generator peer : peers) {
            row.accept(peer.name() + ", " + seconds + " s", peer.atRate(nginx.port, HEAVY_RATE, seconds));
        }
    }

    private int rounds() {
        return quick ? 1 : 3;
    }

    private static <T> void add(Map<String, List<T>> byGenerator, Generator generator, T each) {
        byGenerator.computeIfAbsent(generator.name(), name -> new ArrayList<>()).add(each);
    }

    static <T> String median(List<T> byGenerator, ToDoubleFunction<T> figure, int decimals) {
        return number(byGenerator.stream().mapToDouble(figure).sorted().toArray()[byGenerator.size() / 2], decimals);
    }
}
