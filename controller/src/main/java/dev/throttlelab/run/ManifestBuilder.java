package dev.throttlelab.run;

import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.run.placement.CorePlacement;
import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.placement.SplitPlacement;
import dev.throttlelab.runtime.ProfileFlags;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.text.NumberFormats;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Describes a run as it starts, and checks that a resumed run still matches that description. */
final class ManifestBuilder {
    private ManifestBuilder() {}

    static Manifest of(Plan plan, RunOptions options, String id, String runtime, Map<String, String> environment) {
        return new Manifest(
                Manifest.FORMAT,
                id,
                plan.name(),
                Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
                runtime,
                environment,
                options.labels(),
                options.invocation(),
                plan.axes(),
                plan.cells().stream().map(StoredCell::of).toList(),
                plan.repetitions(),
                plan.goals().stream().map(Goal::text).toList(),
                plan.baseline(),
                plan.search());
    }

    static Map<String, String> environment(Plan plan, RuntimeInfo info, Placement placement, String toolVersion) {
        Machine machine = info.machine();
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("kernel", machine.kernel());
        facts.put("cgroup", machine.cgroupVersion() == null ? "none" : "v" + machine.cgroupVersion());
        facts.put("cpu_model", machine.cpuModel());
        facts.put("cpus", Integer.toString(machine.cpus().size()));
        if (machine.efficiencyCpus() != null) {
            facts.put(Manifest.EFFICIENCY_CPUS, machine.efficiencyCpus().toString());
        }
        facts.put("runtime", info.runtime());
        facts.put("jvm", machine.jvm());
        facts.put("tool", toolVersion);
        if (placement instanceof CorePlacement cores) {
            facts.put(
                    "parallel",
                    cores.parallelism() + " trials at once, each target on "
                            + NumberFormats.count(cores.coresPerReplica(), "core"));
        }
        if (placement instanceof SplitPlacement split) {
            facts.put(Manifest.TARGET_CPUS, split.targetCpus().toString());
        }
        Map<String, Set<String>> written = writtenImages(plan);
        info.images()
                .forEach((image, digest) ->
                        written.getOrDefault(image, Set.of(image)).forEach(name -> facts.put("image " + name, digest)));
        info.seeds().forEach((volume, digest) -> facts.put("data in " + volume, digest));
        if (!info.departures().isEmpty()) {
            facts.put(Manifest.DEPARTURES, plan.secrets().redact(String.join("; ", info.departures())));
        }
        if (plan.cells().stream().anyMatch(cell -> cell.isProfiled() && !(cell.target() instanceof Target.Url))) {
            facts.put("the profile added", ProfileFlags.describe());
        }
        facts.putAll(plan.secrets().fingerprint());
        return facts;
    }

    /** How the plan writes each of its images, which may be with variables. */
    private static Map<String, Set<String>> writtenImages(Plan plan) {
        Map<String, Set<String>> written = new HashMap<>();
        plan.cells().stream().flatMap(cell -> cell.services().stream()).forEach(service -> {
            if (service.source() instanceof Target.Image image) {
                written.computeIfAbsent(image.image(), any -> new TreeSet<>())
                        .add(image.written().image());
            }
        });
        return written;
    }

    /** The plan's text is the stored one, but the variables and files that it reads may have changed. */
    static void requireSameCells(Manifest stored, Plan plan) {
        List<StoredCell> before = stored.cells();
        List<Cell> now = plan.cells();
        if (!before.stream()
                .map(StoredCell::id)
                .toList()
                .equals(now.stream().map(Cell::id).toList())) {
            refuse(List.of("the plan now gives other cells"));
        }
        Set<String> changes = new LinkedHashSet<>();
        for (int i = 0; i < now.size(); i++) {
            changes.addAll(RunComparator.differences(
                    before.get(i).settings(), now.get(i).settings()));
        }
        refuse(List.copyOf(changes));
    }

    static void requireSameEnvironment(Manifest stored, Map<String, String> environment) {
        refuse(RunComparator.differences(stored.environment(), environment));
    }

    private static void refuse(List<String> changes) {
        if (!changes.isEmpty()) {
            throw new BadPlanException(
                    "cannot resume, since new trials would not be comparable with the stored ones:\n  "
                            + String.join("\n  ", changes) + "\nPut that back, or start a new run.");
        }
    }
}
