package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.SurveyOrder;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.runtime.Discovery;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The targets of a live watch, as they come and go. It bounds how many are remembered, and how much is written. */
final class TargetRecords {
    static final int MAX_GONE = 500;

    /** About 500 MB. The detailed target is bounded by the watch's length instead. */
    private static final long MAX_LINES = 10_000_000;

    /** A watch without an end shows a target for this long after it has gone, so that its last counts are scraped. */
    private static final Duration FAREWELL = Duration.ofMinutes(5);

    private final Map<String, TargetRecord> byName = new LinkedHashMap<>();
    private final Map<Integer, TargetRecord> byId = new HashMap<>();
    private final Map<TargetRecord, Long> goneAtNanos = new LinkedHashMap<>();
    private final @Nullable Path folder;
    private final @Nullable String detailed;
    private final long stallNanos;
    private final @Nullable WatchProfilers profilers;
    private int lastId;
    private long lines;

    /**
     * @param folder where samples go; null for a watch without an end, which writes none
     * @param detailed the name of the target that is sampled finely all the time, if there is one
     * @param profilers null unless stacks are sampled
     */
    TargetRecords(
            @Nullable Path folder, @Nullable String detailed, Duration maxDelay, @Nullable WatchProfilers profilers) {
        this.profilers = profilers;
        this.folder = folder;
        this.detailed = detailed;
        this.stallNanos = maxDelay.toNanos();
    }

    /** Takes the targets that run now. */
    void list(List<Discovery.Found> running, long nowNanos) throws IOException {
        for (Discovery.Found found : running) {
            TargetRecord target = byName.computeIfAbsent(found.name(), name -> newRecord(found));
            target.listAs(found);
            goneAtNanos.remove(target);
        }
        Set<String> names = running.stream().map(Discovery.Found::name).collect(Collectors.toSet());
        byName.forEach((name, target) -> {
            if (target.isListed() && !names.contains(name)) {
                target.unlist();
                goneAtNanos.put(target, nowNanos);
            }
        });
        forgetSome(nowNanos);
    }

    /** What each machine's probe is to survey. */
    Map<String, List<SurveyOrder.Group>> orders() {
        return byName.values().stream()
                .filter(TargetRecord::isListed)
                .collect(Collectors.groupingBy(
                        target -> target.found().machine(),
                        Collectors.mapping(
                                target -> new SurveyOrder.Group(
                                        target.id, target.found().cgroup(), target.detailed),
                                Collectors.toList())));
    }

    void take(SurveyReport.Entry entry, MachineProbe.Reply from) throws IOException {
        TargetRecord target = byId.get(entry.id());
        if (target != null) {
            long added =
                    target.take(entry, from.machine(), from.report().tickNanos(), target.detailed || lines < MAX_LINES);
            lines += target.detailed ? 0 : added;
        }
    }

    void loseProbe(String machine, String reason) {
        byName.values().stream()
                .filter(target -> target.isListed() && target.found().machine().equals(machine))
                .forEach(target -> target.loseProbe(reason));
    }

    /** Keeps the stacks that have come, within their bound. Returns whether no more are on their way. */
    boolean collectStacks() {
        List<StackTurns> all = byName.values().stream()
                .flatMap(target -> Stream.ofNullable(target.stacks))
                .toList();
        if (all.stream().filter(StackTurns::collect).count() > 0) {
            TargetProfile.bound(all.stream().map(each -> each.kept).toList());
        }
        return all.stream().noneMatch(StackTurns::isAwaited);
    }

    int size() {
        return byName.size();
    }

    /** In the order in which they were found. */
    List<TargetRecord> targets() {
        return List.copyOf(byName.values());
    }

    private TargetRecord newRecord(Discovery.Found found) {
        int id = ++lastId;
        boolean inDetail = found.name().equals(detailed);
        Path file = folder == null
                ? null
                : folder.resolve(inDetail ? WatchRun.SAMPLES : WatchRun.SAMPLES_FOLDER + "/" + id + ".csv");
        TargetRecord target = new TargetRecord(
                id, found, inDetail, file, stallNanos, profilers == null ? null : new StackTurns(profilers));
        byId.put(id, target);
        return target;
    }

    /** Of too many that have gone, those that were throttled least are forgotten. */
    private void forgetSome(long nowNanos) throws IOException {
        List<TargetRecord> gone = goneAtNanos.keySet().stream()
                .sorted(Comparator.comparingLong(
                        target -> target.snapshot().total().surveyed().throttledNanos()))
                .toList();
        for (TargetRecord target : gone) {
            boolean expired = folder == null && nowNanos - goneAtNanos.getOrDefault(target, 0L) > FAREWELL.toNanos();
            if (expired || goneAtNanos.size() > MAX_GONE) {
                goneAtNanos.remove(target);
                byName.remove(target.found().name());
                byId.remove(target.id);
                target.deleteSamples();
            }
        }
    }
}
