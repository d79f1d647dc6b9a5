package dev.throttlelab.analysis.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.stats.Aggregates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A request costs 10 ms in about 150 functions. Each start has 400 samples, and each step's cost varies by 5%. */
class ProfileComparisonTest {
    private static final int RUNS = Integer.getInteger("runs", 40);
    private static final String HANDLER = "shop;runtime.goexit;net/http.serve;main.handle;";

    private final Random random = new Random(1);
    private double newSpeed = 1;
    private int inlinedAtRandom;

    private static void same(Map<String, Double> unused) {}

    private static void audit(Map<String, Double> costs) {
        costs.put(HANDLER + "main.auditRequest;main.digest;crypto/sha256.block", 0.45);
        costs.put(HANDLER + "main.auditRequest;encoding/hex.Encode", 0.05);
    }

    private Map<String, Double> costs() {
        Map<String, Double> costs = new TreeMap<>(Map.of("shop;runtime.goexit;runtime.gcBgMarkWorker", 1.0));
        for (int step = 0; step < 10; step++) {
            double ms = 0.9 * Math.exp(0.05 * random.nextGaussian());
            String frame = step < inlinedAtRandom && random.nextBoolean() ? "" : "main.step" + step + ";";
            costs.merge(HANDLER + frame + "crypto/sha256.block", ms / 10, Double::sum);
            costs.merge((HANDLER + frame).replaceAll(";$", ""), ms * 0.48, Double::sum);
            for (int part = 0; part < 14; part++) {
                costs.put(HANDLER + frame + "main.part" + step + "_" + part, ms * 0.03);
            }
        }
        return costs;
    }

    private ProfiledStart start(Consumer<Map<String, Double>> change, double speed) {
        Map<String, Double> costs = costs();
        change.accept(costs);
        double ms = costs.values().stream().mapToDouble(Double::doubleValue).sum();
        return new ProfiledStart(SyntheticProfile.drawn(400, costs, random), ms * speed);
    }

    /** Five pairs of a gate, or three trials in each of two runs. */
    private ProfileComparison compared(
            boolean gate, Consumer<Map<String, Double>> before, Consumer<Map<String, Double>> after) {
        List<ProfiledStart> base = new ArrayList<>();
        List<ProfiledStart> next = new ArrayList<>();
        for (int i = 0; i < (gate ? 5 : 3); i++) {
            double speed = Math.exp(0.05 * random.nextGaussian());
            base.add(start(before, speed));
            next.add(start(after, gate ? speed : newSpeed * Math.exp(0.05 * random.nextGaussian())));
        }
        return new ProfileComparison(null, base, next, gate);
    }

    private List<List<FunctionChange>> inManyRuns(boolean gate, Consumer<Map<String, Double>> change) {
        return IntStream.range(0, RUNS)
                .mapToObj(run ->
                        compared(gate, ProfileComparisonTest::same, change).changes())
                .filter(changes -> !changes.isEmpty())
                .toList();
    }

    private static List<String> names(List<FunctionChange> changes) {
        return changes.stream().map(FunctionChange::function).toList();
    }

    @ParameterizedTest
    @CsvSource({"true, 1, 0", "true, 1, 5", "false, 1.15, 0", "false, 0.85, 5"})
    void identicalVersionsNameNothingAtAnySpeedAndHoweverAJitInlines(boolean gate, double speed, int inlined) {
        newSpeed = speed;
        inlinedAtRandom = inlined;

        assertThat(inManyRuns(gate, ProfileComparisonTest::same)).hasSizeLessThanOrEqualTo(RUNS / 50);
    }

    @ParameterizedTest
    @CsvSource({"true, 1, 0", "true, 1, 5", "false, 1.15, 0", "false, 0.85, 0"})
    void aNewFunctionThatAddsFivePercentIsNamedFirstWithItsBounds(boolean gate, double speed, int inlined) {
        newSpeed = speed;
        inlinedAtRandom = inlined;

        List<FunctionChange> first = inManyRuns(gate, ProfileComparisonTest::audit).stream()
                .map(changes -> changes.get(0))
                .toList();

        assertThat(names(first)).filteredOn("main.auditRequest"::equals).hasSizeGreaterThanOrEqualTo(RUNS * 95 / 100);
        assertThat(first)
                .filteredOn(change -> change.lowMs() <= 0.5 * speed && 0.5 * speed <= change.highMs())
                .hasSizeGreaterThanOrEqualTo(RUNS * 85 / 100)
                .allMatch(change -> change.baseMs() == 0 && change.lowMs() > 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFunctionThatWasInlinedInEveryStartOfOneSideIsNotNew(boolean gate) {
        Consumer<Map<String, Double>> inlined = costs -> costs.put(HANDLER + "main.price", 2.0);
        Consumer<Map<String, Double>> called = costs -> costs.put(HANDLER + "main.price;main.tax;main.round", 2.0);

        assertThat(compared(gate, inlined, called).changes()).isEmpty();
        assertThat(compared(gate, called, inlined).changes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFunctionThatGrewByItselfIsNamedAndNotItsCallersOrItsLibrary(boolean gate) {
        String stack = HANDLER + "main.page;main.render;encoding/json.Marshal";
        ProfileComparison grown = compared(gate, costs -> costs.put(stack, 2.0), costs -> costs.put(stack, 5.0));

        assertThat(grown.changes()).singleElement().satisfies(change -> {
            assertThat(change.function()).isEqualTo("main.render");
            assertThat(change.baseMs()).isCloseTo(2, within(0.3));
            assertThat(change.newMs()).isCloseTo(5, within(0.6));
        });
        assertThat(new ProfileComparison(null, grown.candidate(), grown.base(), gate).changes())
                .singleElement()
                .matches(change -> change.function().equals("main.render")
                        && change.highMs() < 0
                        && change.lowMs() < change.changeMs());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNewFunctionIsNamedAndNotTheOldHelperThatDoesItsWork(boolean gate) {
        Consumer<Map<String, Double>> before = costs -> costs.put(HANDLER + "main.checksum", 0.4);
        Consumer<Map<String, Double>> after =
                before.andThen(costs -> costs.put(HANDLER + "main.auditRequest;main.checksum", 1.0));

        assertThat(names(compared(gate, before, after).changes())).containsExactly("main.auditRequest");
    }

    @Test
    void aCallerThatAlsoGrewIsGivenWithoutTheNewFunctionInIt() {
        String render = HANDLER + "main.render";
        ProfileComparison grown = compared(
                true,
                costs -> costs.put(render, 4.0),
                costs -> costs.putAll(Map.of(render, 6.0, render + ";main.auditRequest", 3.0)));

        assertThat(names(grown.changes())).containsExactly("main.auditRequest", "main.render");
        assertThat(grown.changes().get(1).changeMs()).isCloseTo(2, within(0.7));
    }

    @Test
    void aNewWrapperOfTheWholeHandlerIsNotChargedWithWhatItWraps() {
        Consumer<Map<String, Double>> wrapped = costs -> {
            Map<String, Double> before = Map.copyOf(costs);
            costs.clear();
            before.forEach((stack, ms) -> costs.put(stack.replace("main.handle", "main.audited;main.handle"), ms));
            costs.put("shop;runtime.goexit;net/http.serve;main.audited;main.auditRequest", 0.5);
        };

        assertThat(names(compared(true, ProfileComparisonTest::same, wrapped).changes()))
                .containsExactly("main.auditRequest");
        assertThat(names(compared(false, ProfileComparisonTest::same, wrapped).changes()))
                .containsExactly("main.auditRequest");
    }

    @Test
    void oneStartOnEachSideNamesNothing() {
        assertThat(new ProfileComparison(
                                null,
                                List.of(start(ProfileComparisonTest::same, 1)),
                                List.of(start(ProfileComparisonTest::audit, 1)),
                                false)
                        .changes())
                .isEmpty();
    }

    @Test
    void aDifferenceCountsBothSidesInCpuTimePerRequest() {
        ProfileComparison.Difference sides = new ProfileComparison(
                        null,
                        List.of(new ProfiledStart(SyntheticProfile.drawn(3000, costs(), random), 8)),
                        List.of(new ProfiledStart(SyntheticProfile.drawn(1000, costs(), random), 10)),
                        false)
                .difference();

        assertThat(Aggregates.sumOf(sides.base(), CountedStack::samples)).isEqualTo(800);
        assertThat(Aggregates.sumOf(sides.candidate(), CountedStack::samples)).isEqualTo(1000);
    }
}
