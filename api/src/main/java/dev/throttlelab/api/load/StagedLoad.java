package dev.throttlelab.api.load;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/**
 * Steps and ramps, one after another. Each stage has its planned number of requests, whatever the seed.
 *
 * @param stages at least one of them has a rate above zero
 * @param cycles how many times the stages are run. A longer window repeats them, since a stretched spike is another load.
 */
public record StagedLoad(Arrivals arrivals, List<Stage> stages, long cycles) implements LoadProfile {
    private static final long SECOND = 1_000_000_000L;

    @Override
    public long durationNanos() {
        return cycles * cycleNanos();
    }

    @Override
    public double meanRate() {
        return cycleRequests() * 1e9 / cycleNanos();
    }

    @Override
    public double peakRate() {
        return stages.stream().mapToDouble(Stage::peakRate).max().orElseThrow();
    }

    @Override
    public Slices slices() {
        List<Long> starts = new ArrayList<>();
        long nanos = 0;
        for (long cycle = 0; cycle < cycles; cycle++) {
            for (Stage stage : stages) {
                starts.add(nanos);
                nanos += stage.durationNanos();
            }
        }
        return new Slices(starts);
    }

    @Override
    public LoadProfile withMeanRate(double rate) {
        double factor = rate / meanRate();
        return new StagedLoad(
                arrivals, stages.stream().map(stage -> stage.scaled(factor)).toList(), cycles);
    }

    /** Whole cycles that cover the duration. Callers round up to seconds, so a remainder under one adds no cycle. */
    @Override
    public LoadProfile withDuration(long nanos) {
        long cycle = cycleNanos();
        return new StagedLoad(arrivals, stages, Math.max(1, nanos / cycle + (nanos % cycle < SECOND ? 0 : 1)));
    }

    /** Climbs to the rate of the first stage with any load, so that a later peak meets a target that has not seen it. */
    @Override
    public LoadProfile warmup(long nanos) {
        Stage first = stages.stream()
                .filter(stage -> stage.peakRate() > 0)
                .findFirst()
                .orElseThrow();
        return new WarmupRamp(arrivals, first.meanRate(), nanos);
    }

    @Override
    public LongSupplier dueTimes(long seed) {
        return new DueTimes(this, seed);
    }

    private long cycleNanos() {
        return stages.stream().mapToLong(Stage::durationNanos).sum();
    }

    private double cycleRequests() {
        return stages.stream().mapToDouble(Stage::requests).sum();
    }

    /** Rounds the running total of requests, not each stage's own, so that rounding errors do not add up. */
    private static final class DueTimes implements LongSupplier {
        private final StagedLoad load;
        private final long seed;
        private final long count;
        private final long lastLoadedStage;
        private long nextStage;
        private long endNanos;
        private double planned;
        private long dueByEnd;
        private long supplied;
        private Stage stage;
        private DoubleSupplier times = () -> 0;

        DueTimes(StagedLoad load, long seed) {
            this.load = load;
            this.seed = seed;
            count = load.count();
            stage = load.stages.get(0);
            long last = load.cycles * load.stages.size() - 1;
            while (stage(last).peakRate() == 0) {
                last--;
            }
            lastLoadedStage = last;
        }

        @Override
        public long getAsLong() {
            while (supplied == dueByEnd && supplied < count) {
                startNextStage();
            }
            supplied++;
            return endNanos - stage.durationNanos() + stage.dueNanos(times.getAsDouble());
        }

        private void startNextStage() {
            stage = stage(nextStage);
            endNanos += stage.durationNanos();
            planned += stage.requests();
            // At exactly half a request, the running total may round the other way than the count does.
            dueByEnd = nextStage == lastLoadedStage ? count : Math.min(count, Math.round(planned));
            long requests = dueByEnd - supplied;
            double span = (double) stage.durationNanos();
            times = load.arrivals.times(requests * 1e9 / span, span, requests, IndexedRandom.bits(seed, nextStage++));
        }

        private Stage stage(long index) {
            return load.stages.get((int) (index % load.stages.size()));
        }
    }
}
