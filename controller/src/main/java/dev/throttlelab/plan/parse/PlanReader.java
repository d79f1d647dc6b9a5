package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.RawEntries;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import dev.throttlelab.plan.parse.yaml.YamlReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a plan, or refuses it with a {@link BadPlanException} that lists every problem found. */
public final class PlanReader {
    private static final int MAX_BYTES = 1 << 20;

    private PlanReader() {}

    /** Reads a file, with {@code overrides} as {@code --set} takes them and an environment for {@code ${NAME}}. */
    public static Plan read(Path file, List<String> overrides, Map<String, String> environment) {
        return read(InputFile.read(file, MAX_BYTES).text(file.toString()), file, overrides, environment);
    }

    /** Reads text as if it were in {@code file}, which supplies the default name and the folder for relative paths. */
    public static Plan read(String text, Path file, List<String> overrides, Map<String, String> environment) {
        if (text.length() > MAX_BYTES) {
            throw new BadPlanException(file + " is larger than the limit of " + Units.size(MAX_BYTES));
        }
        Path absolute = file.toAbsolutePath().normalize();
        ParseContext context = new ParseContext(requireNonNullElse(absolute.getParent(), absolute), environment);

        ProblemList problems = context.problems();
        YamlNode root = YamlReader.ofFile(text, file.toString(), problems);
        RawEntries entries = RawEntries.of(Keys.PLAN, "", root, problems);
        overrides.forEach(entries::override);

        AxisExpander axes = new AxisExpander(context);
        Map<Boolean, List<RawEntries.Entry>> ofCell = entries.all().stream()
                .collect(Collectors.partitioningBy(
                        entry -> entry instanceof RawEntries.Combinations || Key.isCellSetting(entry.name())));
        List<Settings> written = axes.expand(requireNonNull(ofCell.get(true)), root.origin());
        Settings plan =
                axes.expand(requireNonNull(ofCell.get(false)), root.origin()).get(0);
        plan.fillFrom(Keys.PLAN.defaults(), name -> !Key.isCellSetting(name));
        SearchSection search = SearchSection.read(plan, context);
        ClusterSettings cluster = ClusterSection.read(plan, problems);

        TargetKind kind = PlanRules.kind(entries.leaves(), root.origin(), context);
        List<Settings> cells = written.stream()
                .map(cell -> Defaults.complete(cell, kind, context))
                .toList();
        StackSection stack = new StackSection(kind, context, environment);
        for (Settings cell : cells) {
            if (kind.isStack()) {
                stack.complete(cell);
            } else if (kind == TargetKind.IMAGE) {
                List<String> names = Stream.concat(Stream.of(Service.TARGET), CellBuilder.serviceNames(cell).stream())
                        .toList();
                ServiceLimits.bind(cell, names, problems);
            }
        }
        if (search != null) {
            search.check(kind, axes.found(), problems);
            cells.forEach(search::complete);
            cells.forEach(cell -> search.checkCell(cell, problems));
        }
        GateSection gate = GateSection.read(plan);
        if (gate != null) {
            gate.check(cells, axes.found(), problems);
            gate.complete(cells);
        }
        for (Settings cell : cells) {
            CellRules.check(search == null ? cell : search.atLowestEnd(cell), problems);
        }
        RequestBuilder requests = new RequestBuilder(RequestRules.check(cells, problems));
        RequestRules.checkTls(cells, requests, problems);
        GrpcSection.check(cells, problems);
        List<String> keys = List.copyOf(axes.found().keySet());
        Map<String, String> shortNames = Cells.shortNames(keys);
        PlanRules.check(plan, kind, cells, axes.found(), problems);
        Baseline baseline = BaselineSection.read(plan, axes.found().keySet(), cells, context);
        if (!problems.isEmpty()) {
            throw context.refusal();
        }

        boolean timesStartup = plan.list(Keys.GOALS).stream().anyMatch(goal -> goal.metric() == Goal.Metric.STARTUP)
                || cells.stream().anyMatch(cell -> CellBuilder.limits(cell).startupCpus() != null);
        List<Cell> built = cells.stream()
                .map(cell -> CellBuilder.cell(
                        cell,
                        shortNames,
                        kind.isStack() ? stack.services(cell) : CellBuilder.services(cell, kind, context.folder()),
                        requests,
                        timesStartup))
                .toList();
        GrpcSection.checkTypes(cells, requests, problems);
        Search searched = search == null ? null : search.search(built, problems);
        built.forEach(cell -> K6Rules.check(cell, cells.get(0).origin(LoadKeys.K6), searched, problems));
        List<Goal> goals = GoalRules.check(plan, built, context);
        GoalRules.checkToday(plan, built, searched, context);
        if (!problems.isEmpty()) {
            throw context.refusal();
        }
        return new Plan(
                name(plan, file),
                text,
                keys,
                built,
                plan.get(Keys.REPETITIONS),
                goals,
                gate == null || baseline == null ? baseline : gate.addedTo(baseline),
                searched,
                cluster,
                stack.secrets().and(context.variables().secrets()));
    }

    /** A name chooses the folder in which baselines are looked for, so names that differ by a variable must stay apart. */
    private static String name(Settings plan, Path file) {
        String name = plan.find(Keys.NAME);
        if (name == null) {
            return stem(file);
        }
        String shown = plan.text(Keys.NAME.name());
        return shown.equals(name) ? name : shown + "-" + Secrets.checksum(name);
    }

    private static String stem(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("(?<=[^.])\\.[^.]*$", "");
    }
}
