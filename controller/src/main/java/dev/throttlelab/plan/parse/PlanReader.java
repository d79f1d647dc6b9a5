package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.RawEntries;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.VariableExpander;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import dev.throttlelab.plan.parse.yaml.YamlReader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads a plan, or refuses it with a {@link BadPlanException} that lists every problem found. */
public final class PlanReader {
    private static final int MAX_BYTES = 1 << 20;

    private final Path file;
    private final ProblemList problems = new ProblemList();
    private final ParseContext reading;

    private PlanReader(Path file, Map<String, String> environment) {
        this.file = file;
        Path absolute = file.toAbsolutePath().normalize();
        this.reading = new ParseContext(
                requireNonNullElse(absolute.getParent(), absolute), new VariableExpander(environment), problems);
    }

    /** Reads a file, with {@code overrides} as {@code --set} takes them and an environment for {@code ${NAME}}. */
    public static Plan read(Path file, List<String> overrides, Map<String, String> environment) {
        return read(InputFile.read(file, MAX_BYTES).text(file.toString()), file, overrides, environment);
    }

    /** Reads text as if it stood in {@code file}, which gives messages their place, paths their folder, and a name. */
    public static Plan read(String text, Path file, List<String> overrides, Map<String, String> environment) {
        if (text.length() > MAX_BYTES) {
            throw new BadPlanException(file + " is larger than the limit of " + Units.size(MAX_BYTES));
        }
        return new PlanReader(file, environment).read(text.startsWith("\uFEFF") ? text.substring(1) : text, overrides);
    }

    private Plan read(String text, List<String> overrides) {
        YamlNode root = YamlReader.ofFile(text, file.toString(), problems);
        RawEntries entries = RawEntries.of(Keys.PLAN, "", root, problems);
        overrides.forEach(entries::override);

        AxisExpander axes = new AxisExpander(reading);
        Map<Boolean, List<RawEntries.Entry>> ofCell = entries.all().stream()
                .collect(Collectors.partitioningBy(
                        entry -> !(entry instanceof RawEntries.Leaf leaf) || Key.isOfCell(leaf.name())));
        List<Settings> written = axes.expand(requireNonNull(ofCell.get(true)), root.origin());
        Settings plan =
                axes.expand(requireNonNull(ofCell.get(false)), root.origin()).get(0);
        plan.fillFrom(Keys.PLAN.defaults(), name -> !Key.isOfCell(name));
        SearchSection search = SearchSection.read(plan, reading);
        ClusterSettings cluster = ClusterSection.read(plan, problems);

        TargetKind kind = PlanRules.kind(entries.leaves(), root.origin(), problems);
        List<Settings> cells = written.stream()
                .map(cell -> Defaults.complete(cell, kind, reading))
                .toList();
        if (search != null) {
            search.check(kind, axes.found(), problems);
            cells.forEach(cell -> search.complete(cell, reading));
        }
        for (Settings cell : cells) {
            CellRules.check(search == null ? cell : search.atLowestEnd(cell), problems);
        }
        RequestRules.check(cells, problems);
        PlanRules.check(plan, kind, cells, axes.found(), problems);
        Baseline baseline = BaselineSection.read(plan, axes.found().keySet(), cells, reading);
        if (!problems.isEmpty()) {
            throw problems.refusal();
        }

        List<String> keys = List.copyOf(axes.found().keySet());
        return new Plan(
                requireNonNullElse(plan.find(Keys.NAME), stem()),
                text,
                keys,
                build(cells, keys, kind),
                plan.get(Keys.REPETITIONS),
                plan.list(Keys.GOALS).stream().distinct().toList(),
                baseline,
                search == null ? null : search.search(),
                cluster,
                reading.variables().secrets());
    }

    private List<Cell> build(List<Settings> cells, List<String> axes, TargetKind kind) {
        Map<String, String> shortNames = Cells.shortNames(axes);
        return cells.stream()
                .map(cell -> {
                    Map<String, Object> params = new LinkedHashMap<>();
                    axes.forEach(axis -> params.put(axis, Cells.param(axis, cell.text(axis))));
                    return CellBuilder.cell(
                            Cells.id(shortNames, cell::text),
                            Collections.unmodifiableMap(params),
                            cell,
                            kind,
                            reading.folder());
                })
                .toList();
    }

    private String stem() {
        return String.valueOf(file.getFileName()).replaceFirst("(?<=[^.])\\.[^.]*$", "");
    }
}
