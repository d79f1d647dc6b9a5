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
    private static final int PRECISE_RATE = 1000;
    private static final int MEMORY_RATE = 20_000;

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
            try (OwnDriver driver = new OwnDriver()) {
                List<Generator> paced = new ArrayList<>(List.of(driver));
                Stream.of("wrk2", "k6").filter(Programs::isOnPath).forEach(name -> paced.add(new Peer(name, programs)));
                // In place of a trial's warm-up.
                driver.paced(nginx.port, MEMORY_RATE, bench.quick ? 1 : 5);
                if (parts.contains("rate")) {
                    bench.rate(paced);
                }
                if (parts.contains("precision")) {
                    bench.precision(paced);
                }
                if (parts.contains("freeze")) {
                    bench.freeze(paced);
                }
                if (parts.contains("memory")) {
                    bench.memory(paced.subList(1, paced.size()));
                }
            }
        }
    }

    private void rate(List<Generator> generators) throws Exception {
        record Turn(Figures figures, double ratio) {}
        int seconds = quick ? 1 : 4;
        Generator wrk = new Peer("wrk", programs);
        Map<String, List<Turn>> turns = new LinkedHashMap<>();
        for (int round = 0; round < rounds(); round++) {
            Figures reference = wrk.flatOut(nginx.port, 0, seconds);
            note(turns, wrk, new Turn(reference, 1));
            for (Generator generator : generators) {
                Figures figures = generator.flatOut(nginx.port, (int) (1.3 * reference.rate()), seconds);
                note(turns, generator, new Turn(figures, figures.rate() / reference.rate()));
            }
        }
        MarkdownTable table = new MarkdownTable("Generator", "Top rate, a second", "÷ wrk's", "CPU a request, µs");
        turns.forEach((name, all) -> table.row(
                name,
                median(all, turn -> turn.figures().rate(), 0),
                median(all, Turn::ratio, 2),
                median(all, turn -> turn.figures().cpuMicrosEach(), 1)));
    }

    private void precision(List<Generator> generators) throws Exception {
        record Turn(double errorP50, double errorP95, double errorP99, Figures floor) {}
        int seconds = quick ? 4 : 6;
        Map<String, List<Turn>> turns = new LinkedHashMap<>();

        for (int round = 0; round < rounds(); round++) {
            for (Generator generator : generators) {
                double[] errors;
                try (ArrivalClock clock = new ArrivalClock()) {
                    generator.paced(clock.port(), PRECISE_RATE, seconds);
                    errors = clock.errors(PRECISE_RATE);
                }
                note(
                        turns,
                        generator,
                        new Turn(
                                errors[errors.length / 2],
                                errors[errors.length * 95 / 100],
                                errors[errors.length * 99 / 100],
                                generator.paced(nginx.port, PRECISE_RATE, quick ? 1 : 5)));
            }
        }
        MarkdownTable table =
                new MarkdownTable("Generator", "Send error p50, µs", "p95", "p99", "Latency of nginx p50, µs", "p99");
        turns.forEach((name, all) -> table.row(
                name,
                median(all, Turn::errorP50, 0),
                median(all, Turn::errorP95, 0),
                median(all, Turn::errorP99, 0),
                median(all, turn -> turn.floor().p50Micros(), 0),
                median(all, turn -> turn.floor().p99Micros(), 0)));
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
            Figures figures = generator.paced(nginx.port, 200, seconds);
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
                "Generator and load", "Achieved, a second", "Peak resident, MB", "Against the first row");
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
            try (OwnDriver driver = new OwnDriver()) {
                row.accept(driver.name() + ", " + length + " s", driver.paced(nginx.port, MEMORY_RATE, length));
            }
        }
        try (OwnDriver driver = new OwnDriver()) {
            driver.paced(nginx.port, MEMORY_RATE, 1);
            nginx.signal("STOP");
            row.accept(
                    driver.name() + ", " + seconds + " s, nginx stopped",
                    driver.unanswered(nginx.port, MEMORY_RATE, seconds));
            nginx.signal("CONT");
        }
        for (Generator peer : peers) {
            row.accept(peer.name() + ", " + seconds + " s", peer.paced(nginx.port, MEMORY_RATE, seconds));
        }
    }

    private int rounds() {
        return quick ? 1 : 3;
    }

    private static <T> void note(Map<String, List<T>> turns, Generator generator, T turn) {
        turns.computeIfAbsent(generator.name(), name -> new ArrayList<>()).add(turn);
    }

    private static <T> String median(List<T> turns, ToDoubleFunction<T> figure, int decimals) {
        return number(turns.stream().mapToDouble(figure).sorted().toArray()[turns.size() / 2], decimals);
    }
}
