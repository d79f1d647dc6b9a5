package dev.throttlelab.run.trial;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.FastRound;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.WarmupResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The load before one window, on drivers that are prepared for it. Two sides of a pair that warm up alike take every
 * decision together, so that they get the same requests.
 */
final class Warmup {
    private static final Logger LOG = LoggerFactory.getLogger(Warmup.class);

    /** For each replica. It bounds what fast rounds can write to a database, and is several times a JIT's thresholds. */
    private static final long MAX_FAST_REQUESTS = 100_000;

    /** Go reads its quota once a second, and must have found it back. */
    private static final Duration SHORTEST_SETTLING = Duration.ofSeconds(2);

    /** A limiter's allowance is usually renewed within this time. */
    private static final Duration LONGEST_RECOVERY = Duration.ofMinutes(1);

    private final Deployment deployment;
    private final Cell cell;
    private final Load load;
    private final ReadyTargets targets;
    private final LoadPhases phases;
    private final Duration roundLength;
    private final List<Diagnostic> warnings = new ArrayList<>();
    private Partner partner;
    private long roundBegan;

    /** The first two are null for a warm-up of fixed length. */
    record Outcome(@Nullable Long autoNanos, @Nullable WarmupResult auto, List<Diagnostic> warnings) {}

    /** What two sides must have in common to keep in step. */
    private record Terms(
            Duration least, @Nullable Duration bound, boolean fast, Duration round, Duration thinking, double rate) {}

    Warmup(Deployment deployment, Cell cell, ReadyTargets targets, LoadPhases phases, Partner partner) {
        this.deployment = deployment;
        this.cell = cell;
        this.load = cell.load();
        this.targets = targets;
        this.phases = phases;
        this.partner = partner;
        this.roundLength = AutoWarmup.roundLength(load);
    }

    Outcome run() {
        Duration bound = load.maxWarmup();
        Terms own =
                new Terms(load.warmup(), bound, load.fastWarmup(), roundLength, thinking(), AutoWarmup.planRate(load));
        if (Set.copyOf(partner.gather(own, Terms.class)).size() > 1) {
            partner = Partner.NONE;
        }
        if (bound != null) {
            return untilWarm(new AutoWarmup(load.warmup(), bound));
        }
        if (!load.warmup().isZero()) {
            ClockSynchronizer clocks = phases.clocks();
            phases.drive(
                    TrialPhase.WARMING_UP,
                    0,
                    null,
                    load.warmup(),
                    clocks,
                    phases.opening(clocks, ClockSynchronizer.WINDOW_LEAD));
        }
        return new Outcome(null, null, List.of());
    }

    private Outcome untilWarm(AutoWarmup auto) {
        roundBegan = System.nanoTime();
        boolean lifted = load.fastWarmup() && hurry(auto);
        while (either(auto.needsAnotherRound())) {
            var unused = round(auto, null);
        }
        auto.warnings().forEach(warnings::add);
        return new Outcome(
                auto.elapsed().toNanos(),
                new WarmupResult(auto.requests(), load.fastWarmup(), lifted),
                List.copyOf(warnings));
    }

    /** Sends fast rounds between two stretches of the plan's own load and limits. Returns whether the quotas were lifted. */
    private boolean hurry(AutoWarmup auto) {
        // Pools that are made on first use are sized by the real limit.
        WarmupRound before = atPlanRate(auto, thinking());
        int replicas = targets.endpoints().size();
        double planRate = AutoWarmup.planRate(load);
        Duration firstUses = Collections.max(partner.gather(AutoWarmup.firstUses(load, replicas), Duration.class));
        if (firstUses.compareTo(roundLength) > 0) {
            var unused = round(auto, new FastRound(planRate, firstUses.toNanos()));
        }
        Duration settling = ObjectUtils.max(SHORTEST_SETTLING, thinking());
        Duration reserve = settling.plus(roundLength.multipliedBy(2));
        if (!either(auto.hasTimeFor(reserve))) {
            return false;
        }
        WarmupPace pace = new WarmupPace(planRate, load.requestsPerArrival(), replicas, before);
        LiftedQuotas quotas = new LiftedQuotas(deployment);
        try (quotas) {
            cell.services().forEach(service -> quotas.lift(service, targets.replicasOf(service.name())));
            do {
                double rate = Collections.min(partner.gather(pace.rate(), Double.class));
                boolean climbing = !either(!pace.isClimbing());
                pace.adjust(rate, round(auto, rate > planRate ? WarmupPace.round(rate, climbing) : null));
            } while (either((pace.isClimbing() || auto.gainsFromFastRounds())
                    && auto.hasTimeFor(reserve)
                    && auto.requests() < MAX_FAST_REQUESTS * replicas));
        }
        quotas.warnings().forEach(warnings::add);
        settle(auto, pace, settling);
        return quotas.isComplete();
    }

    private void settle(AutoWarmup auto, WarmupPace pace, Duration least) {
        boolean strained = pace.isStrained(atPlanRate(auto, least));
        Duration latest = auto.elapsed().plus(LONGEST_RECOVERY);
        while (either(strained && auto.elapsed().compareTo(latest) < 0 && auto.hasTimeFor(Duration.ZERO))) {
            strained &= pace.isStrained(round(auto, null));
        }
        if (strained) {
            warnings.add(TrialCode.STRAINED_BY_WARMUP.with());
        }
    }

    /** Sends at least one round, and returns the last. */
    private WarmupRound atPlanRate(AutoWarmup auto, Duration least) {
        WarmupRound last = round(auto, null);
        for (Duration sent = roundLength; sent.compareTo(least) < 0; sent = sent.plus(roundLength)) {
            last = round(auto, null);
        }
        return last;
    }

    private WarmupRound round(AutoWarmup auto, @Nullable FastRound fast) {
        // Only round 0 has a ramp, and a fast warm-up compares its last round with its first.
        int number = auto.rounds() + (load.fastWarmup() ? 1 : 0);
        Duration length = fast == null ? roundLength : Duration.ofNanos(fast.durationNanos());
        ClockSynchronizer clocks = phases.clocks();
        ProbeGroup probes = new ProbeGroup(targets, clocks, Slices.SECONDS);
        long opening = phases.opening(clocks, ClockSynchronizer.WARMUP_LEAD, probes);
        probes.start(opening, length.toNanos());
        phases.drive(TrialPhase.WARMING_UP, number, fast, length, clocks, opening, probes);
        List<ProbeResult> probed = probes.finish(List::of).results();
        long ended = System.nanoTime();
        WarmupRound round = WarmupRound.of(ended - roundBegan, fast != null, phases.reports(), probed);
        roundBegan = ended;
        auto.add(round);
        LOG.debug("warm-up round {}{}: {}", auto.rounds(), fast == null ? "" : ", " + fast, round);
        return round;
    }

    /** How long journeys need to be under way. */
    private Duration thinking() {
        return Journey.warmupFor(load.journeys());
    }

    private boolean either(boolean own) {
        return partner.gather(own, Boolean.class).contains(true);
    }
}
