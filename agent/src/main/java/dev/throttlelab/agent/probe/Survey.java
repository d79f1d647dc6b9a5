package dev.throttlelab.agent.probe;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.SurveyOrder;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.api.protocol.SurveyReport.Entry;
import dev.throttlelab.api.protocol.SurveyReport.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the counters of all groups of a watch once a second, and has the {@link Sampler} sample those that are being
 * throttled. It keeps looking for a group that it cannot read, until that is removed.
 */
public final class Survey {
    private static final int FINE_PLACES = 16;

    /** Quotas are read at every so many surveys, since their files must be opened. */
    private static final int SURVEYS_PER_QUOTA_READ = 4;

    /** A missing group is looked for at each of this many surveys, and then at every so many. */
    private static final int SEARCHES = 10;

    /** The CPU time that each survey may spend on threads' waits. Groups take turns within it. */
    private static final long WAITS_NANOS = 3_000_000;

    private static final class Missing {
        final SurveyOrder.Group order;
        final boolean wasOpen;
        long surveys;
        boolean seenAgain;

        Missing(SurveyOrder.Group order, boolean wasOpen) {
            this.order = order;
            this.wasOpen = wasOpen;
        }
    }

    private final Sampler sampler;
    private final Supplier<Function<CgroupLocator, Cgroup>> finders;
    private final Map<Integer, SurveyedGroup> groups = new LinkedHashMap<>();
    private final Map<Integer, Missing> missing = new LinkedHashMap<>();
    private final Turns<Integer> turns = new Turns<>(FINE_PLACES);
    private final Map<Path, String> quotas = new HashMap<>();
    private List<Entry> news = new ArrayList<>();
    private @Nullable ScheduledFuture<?> timer;
    private long surveys;
    private int nextWaits;
    private long waitsCreditNanos;

    /** Each search for groups takes a new finder, which may remember what it has seen. */
    public Survey(Sampler sampler, Supplier<Function<CgroupLocator, Cgroup>> finders) {
        this.sampler = sampler;
        this.finders = finders;
    }

    public synchronized SurveyReport follow(SurveyOrder order) {
        if (timer != null && timer.isDone()) {
            // Its groups would otherwise look as they last did, for ever.
            timer = null;
            throw new IllegalStateException("the survey stopped on an error");
        }
        order.remove().forEach(this::remove);
        order.add().forEach(group -> remove(group.id()));
        order.add().forEach(group -> missing.put(group.id(), new Missing(group, false)));
        search(order.add().stream().map(group -> missing.get(group.id())).toList());
        if (timer == null) {
            timer = sampler.scanning.scheduleWithFixedDelay(this::survey, 1, 1, TimeUnit.SECONDS);
        }
        if (order.last()) {
            timer.cancel(false);
            timer = null;
            missing.clear();
            quotas.clear();
            groups.values().forEach(SurveyedGroup::endTurn);
            List.copyOf(groups.values()).forEach(group -> read(group, true));
            readWaits(100 * WAITS_NANOS);
            List.copyOf(groups.keySet()).forEach(this::remove);
        }
        groups.values().forEach(SurveyedGroup::reportIfDue);
        List<Entry> entries = news;
        news = new ArrayList<>();
        return new SurveyReport(entries, Threads.processCpu().toNanos(), SampledGroup.tickNanos());
    }

    synchronized void survey() {
        surveys++;
        quotas.clear();
        List.copyOf(groups.values()).forEach(group -> read(group, surveys % SURVEYS_PER_QUOTA_READ == 0));
        search(missing.values().stream()
                .filter(group -> ++group.surveys <= SEARCHES || group.seenAgain || surveys % SEARCHES == 0)
                .toList());
        takeTurns();
        readWaits(WAITS_NANOS);
    }

    private void read(SurveyedGroup group, boolean withQuotas) {
        int id = group.order.id();
        try {
            // Quotas come first: those of a group that goes meanwhile read as changed, and its counters then fail.
            boolean resized = withQuotas && group.isResized(quotas);
            if (group.survey() && !group.order.detailed()) {
                turns.throttled(id);
            }
            if (resized) {
                remove(id);
                open(group.order, group.cgroup, Kind.RESIZED);
            }
        } catch (IOException | RuntimeException e) {
            lose(group.order);
        }
    }

    private void search(List<Missing> wanted) {
        if (wanted.isEmpty()) {
            return;
        }
        quotas.clear();
        Function<CgroupLocator, Cgroup> finder = finders.get();
        for (Missing group : wanted) {
            try {
                Cgroup cgroup = finder.apply(group.order.cgroup());
                // A runtime makes a group before it sets the quota, so a restart would at first look like a new limit.
                if (!group.wasOpen || group.seenAgain) {
                    open(group.order, cgroup, Kind.OPENED);
                    missing.remove(group.order.id());
                }
                group.seenAgain = true;
            } catch (IOException | RuntimeException e) {
                group.seenAgain = false;
                // One that has just gone is not unreadable. It is restarting, or about to be removed.
                if (!group.wasOpen || group.surveys >= SEARCHES) {
                    String fault = e instanceof IllegalStateException ? e.getMessage() : null;
                    tell(group.order, Kind.UNREADABLE, requireNonNullElse(fault, "its counters cannot be read: " + e));
                }
            }
        }
    }

    private void open(SurveyOrder.Group order, Cgroup cgroup, Kind why) throws IOException {
        SurveyedGroup group = new SurveyedGroup(order, cgroup, why, quotas, entry -> news.add(entry));
        groups.put(order.id(), group);
        if (order.detailed()) {
            beginTurn(group);
        } else if (group.isSuspect()) {
            turns.suspect(order.id());
        }
    }

    private void takeTurns() {
        Set<Integer> chosen = turns.next();
        for (SurveyedGroup group : List.copyOf(groups.values())) {
            if (chosen.contains(group.order.id())) {
                beginTurn(group);
            } else if (!group.order.detailed()) {
                group.endTurn();
            }
        }
    }

    private void beginTurn(SurveyedGroup group) {
        try {
            group.beginTurn(sampler);
        } catch (IOException | RuntimeException e) {
            lose(group.order);
        }
    }

    /** A group with very many threads overdraws the credit, which later surveys then make up for. */
    private void readWaits(long budgetNanos) {
        waitsCreditNanos = Math.min(0, waitsCreditNanos) + budgetNanos;
        List<SurveyedGroup> all = List.copyOf(groups.values());
        long before = Threads.cpuNanos();
        for (int i = 0; i < all.size() && Threads.cpuNanos() - before < waitsCreditNanos; i++) {
            nextWaits = (nextWaits + 1) % all.size();
            all.get(nextWaits).readWaits();
        }
        waitsCreditNanos -= Threads.cpuNanos() - before;
    }

    private void lose(SurveyOrder.Group order) {
        remove(order.id());
        missing.put(order.id(), new Missing(order, true));
        tell(order, Kind.GONE, null);
    }

    private void remove(int id) {
        missing.remove(id);
        turns.forget(id);
        SurveyedGroup group = groups.remove(id);
        if (group != null) {
            group.close();
        }
    }

    private void tell(SurveyOrder.Group order, Kind kind, @Nullable String fault) {
        news.add(new Entry(order.id(), kind, null, null, null, fault));
    }
}
