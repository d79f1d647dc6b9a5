package dev.throttlelab.analysis.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.ProfileBuilder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileSummarizerTest {
    private static final long MS = 1_000_000;
    private static final int RUNS = Integer.getInteger("runs", 40);
    private static final String SWEEP =
            "shop;runtime.goexit;main.keepCache;main.sweepCache;main.checksum;hash/fnv.Write";

    /** Of a few hundred functions. */
    private static String handler(Random random) {
        int step = random.nextInt(5);
        return "shop;runtime.goexit;net/http.serve;main.handle;main.step" + step + ";main.part" + step + "_"
                + random.nextInt(60);
    }

    private static SyntheticProfile shop(int seconds) {
        return new SyntheticProfile(seconds).quotaMs(50).requests(50, 5, ProfileSummarizerTest::handler);
    }

    private static ProfileSummary summary(Profile... profiles) {
        return new ProfileSummarizer(List.of(profiles)).summary();
    }

    private static List<String> namedInManyRuns(SyntheticProfile service) {
        return LongStream.range(0, RUNS)
                .mapToObj(seed -> summary(service.build(seed)).spentQuota())
                .filter(Objects::nonNull)
                .map(ProfileSummary.Named::function)
                .toList();
    }

    @Test
    void aPeriodThatFrozeCountsFromItsStartUntilItsFreeze() {
        // The first freeze ends the period from 130 to 230 ms. The second began in that from 330 ms, and a debt
        // prolonged it.
        FrozenTime frozen = new FrozenTime(List.of(new TimeSpan(180 * MS, 230 * MS), new TimeSpan(400 * MS, 530 * MS)));
        long[] micros = {129_000, 131_000, 179_000, 181_000, 329_000, 331_000, 399_000, 531_000, 1_000_000};
        List<String> stacks = List.of("t;a", "t;a;b", "t;b;b", "t;a", "t;a", "t;b", "t;a;c", "t;a", "t;drain");

        ProfileSummary summary = summary(ProfileBuilder.of(
                List.of(new ProfileBuilder.Replica(SyntheticProfile.samples(MS, micros, stacks), frozen, 100 * MS)),
                1000 * MS,
                null));

        assertThat(summary.all()).containsExactly(share("a", 0.75), share("b", 0.375), share("c", 0.125));
        assertThat(summary.beforeFreezes()).containsExactly(share("b", 0.75), share("a", 0.5), share("c", 0.25));
        assertThat(summary.spentQuota()).isNull();
    }

    @Test
    void aReplicaThatWasThinnedCountsByItsCpuTime() {
        ProfileSummary summary = summary(
                ProfileBuilder.of(List.of(replica("t;a", 100, MS), replica("t;b", 75, 4 * MS)), 1000 * MS, null));

        assertThat(summary.all()).containsExactly(share("b", 0.75), share("a", 0.25));
    }

    @Test
    void aBackgroundFunctionWhoseBurstsCauseTheFreezesIsNamed() {
        SyntheticProfile service = shop(40).every(2030, 70, SWEEP);
        ProfileSummary.Named named = summary(service.build(1)).spentQuota();

        assertThat(named.shareOfAll()).isCloseTo(0.12, within(0.02));
        assertThat(named.share()).isGreaterThan(0.3);
        assertThat(namedInManyRuns(service)).hasSizeGreaterThan(RUNS * 9 / 10).containsOnly("main.sweepCache");
        assertThat(namedInManyRuns(service.withoutRequests()))
                .hasSizeGreaterThan(RUNS * 9 / 10)
                .containsOnly("main.sweepCache");
    }

    @Test
    void aRareRequestThatCausesTheFreezesIsNamed() {
        assertThat(namedInManyRuns(shop(60).requests(
                                0.5, 60, random -> "shop;runtime.goexit;net/http.serve;main.handle;main.export")))
                .hasSizeGreaterThan(RUNS * 9 / 10)
                .containsOnly("main.export");
    }

    @ParameterizedTest
    @CsvSource({"60, 5, 0", "50, 5, 1", "20, 10, 2", "3, 30, 2", "1, 60, 2", "0.5, 140, 2", "90, 5, 0"})
    void randomArrivalsAloneNameNothingHoweverMuchSteadyWorkThereIs(double rate, int costMs, int steadyMs) {
        SyntheticProfile service =
                new SyntheticProfile(30).quotaMs(50).requests(rate, costMs, ProfileSummarizerTest::handler);
        if (steadyMs > 0) {
            service.every(10, steadyMs, "shop;runtime.goexit;main.poll");
        }

        assertThat(summary(service.build(0)).samplesBeforeFreezes()).isPositive();
        assertThat(namedInManyRuns(service)).isEmpty();
    }

    @Test
    void oneBurstIsTooLittleHoweverManySamplesItHas() {
        assertThat(namedInManyRuns(shop(5).every(5000, 70, SWEEP))).hasSizeLessThanOrEqualTo(RUNS / 40);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            shop;runtime.goexit;main.main.func1;main.sweepCache;runtime.mapiternext | main.sweepCache
            shop;runtime.goexit;main.sweepCache;crypto/sha256.block | main.sweepCache
            scheduling-;java.lang.Thread.run;java.util.concurrent.FutureTask.runAndReset;org.springframework.scheduling.Task.run;shop.PageCache.sweepCache;java.util.ArrayList.removeIf;shop.PageCache$$Lambda.test;shop.PageCache.checksum | shop.PageCache.sweepCache
            node;node::Start;uv_run;processTimers (node:internal/timers);(anonymous) (server.js);forEach (lodash/lodash.js);sweepCache (server.js);checksum (server.js) | sweepCache (server.js)
            node;node::Start;llhttp__execute;report (server.js);kdf_derive | report (server.js)
            shop;runtime.goexit;runtime.gcBgMarkWorker;runtime.systemstack;runtime.scanobject | garbage collector
            GC Thread#;start_thread;WorkerThread::run;G1ParScanThreadState::trim_queue | garbage collector
            C2 CompilerThre;start_thread;CompileBroker::compiler_thread_loop;Compile::Compile | JIT compiler
            node;start_thread;v8::internal::ScavengerCollector::JobTask::Run;[unknown] | garbage collector
            node;start_thread;node::(anonymous namespace)::PlatformWorkerThread;v8::internal::compiler::PipelineImpl::OptimizeGraph | JIT compiler
            node;start_thread;node::(anonymous namespace)::PlatformWorkerThread;v8::platform::DefaultJobWorker::Run | JIT compiler and garbage collector
            reaper;start_thread;[python3.11];_PyEval_EvalFrameDefault | [thread reaper]
            """)
    void ofAChainOfCallsTheFrameThatADeveloperKnowsIsNamed(String stack, String named) {
        assertThat(summary(shop(60).every(2030, 70, stack).build(1))
                        .spentQuota()
                        .function())
                .isEqualTo(named);
    }

    @Test
    void aLibrarysFunctionComesWithItsCaller() {
        Profile profile = shop(60).requests(
                        0.5,
                        70,
                        random -> "shop;runtime.goexit;net/http.serve;main.handle;regexp.Compile;regexp/syntax.Parse")
                .build(1);

        assertThat(summary(profile).spentQuota())
                .extracting(ProfileSummary.Named::function, ProfileSummary.Named::caller)
                .containsExactly("regexp.Compile", "main.handle");
    }

    @Test
    void theSlowestRequestsShowWhatStandsOutOrElseTheirMainWork() {
        SyntheticProfile service = new SyntheticProfile(60)
                .requests(30, 10, random -> "shop;main.logged;main.handle;main.render;fmt.Sprintf");
        assertThat(summary(service.build(1)).slowestWork().function()).isEqualTo("main.render");

        ProfileSummary swept = summary(service.every(3000, 150, SWEEP).build(1));
        assertThat(swept.slowestWork().function()).isEqualTo("main.sweepCache");
        assertThat(swept.beforeFreezes()).isEmpty();
    }

    @Test
    void theTableHasTheServicesOwnFunctionsAndTheMainWorkOutsideThem() {
        Map<String, Double> weights = Map.of(
                "node;node::Start;llhttp__execute;route (server.js);search (server.js);Builtins_ArrayMap", 6.0,
                "node;node::Start;llhttp__execute;page (server.js)", 1.0,
                "node;node::ThreadPoolWork::ScheduleWork;pbkdf2_derive", 3.0);

        assertThat(summary(SyntheticProfile.drawn(1000, weights, new Random(1))).leading())
                .extracting(ProfileSummary.Leading::function)
                .containsExactly("search (server.js)", "pbkdf2_derive", "page (server.js)");
    }

    private static ProfileBuilder.Replica replica(String stack, int count, long intervalNanos) {
        return new ProfileBuilder.Replica(
                SyntheticProfile.samples(
                        intervalNanos, LongStream.range(0, count).toArray(), Collections.nCopies(count, stack)),
                FrozenTime.UNKNOWN,
                100 * MS);
    }

    private static ProfileSummary.Share share(String function, double share) {
        return new ProfileSummary.Share(function, share);
    }

    @Test
    void aLargeProgramThatNeverFrozeIsSummarizedInSeconds() {
        Map<String, Double> stacks = IntStream.range(0, 8000)
                .mapToObj(stack -> "shop;f%1$d;g%1$d;h%1$d".formatted(stack))
                .collect(Collectors.toMap(stack -> stack, stack -> 1.0));
        Profile profile = SyntheticProfile.drawn(30_000, stacks, new Random(1));

        ProfileSummary summary = assertTimeout(Duration.ofSeconds(8), new ProfileSummarizer(List.of(profile))::summary);

        assertThat(summary.spentQuota()).isNull();
    }
}
