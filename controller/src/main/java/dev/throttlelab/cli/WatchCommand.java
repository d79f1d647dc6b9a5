package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.report.Format;
import dev.throttlelab.run.RunOptions;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.runtime.docker.EngineContainers;
import dev.throttlelab.runtime.kubernetes.ClusterPods;
import dev.throttlelab.runtime.kubernetes.KubernetesRuntime;
import dev.throttlelab.runtime.local.CgroupTree;
import dev.throttlelab.runtime.local.NodeContainers;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.watch.FleetSnapshot;
import dev.throttlelab.watch.WatchQuestions;
import dev.throttlelab.watch.WatchRun;
import dev.throttlelab.watch.prometheus.MetricsServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        sortOptions = false,
        description =
                "Says which running containers, pods or cgroups throttling harms, and what limits they need. It sends no load, and only reads them.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WatchCommand extends ReportingVerb {
    static final class Subject {
        @Option(names = "--all", description = "Every container of the Docker engine.")
        boolean all;

        @Option(names = "--container", paramLabel = "NAME", arity = "1..*", description = "Containers of the engine.")
        List<String> containers = new ArrayList<>();

        @Option(
                names = "--pod",
                paramLabel = "NAME",
                arity = "1..*",
                description = "Pods of the cluster, each POD or POD/CONTAINER. --namespace alone takes all its pods.")
        List<String> pods = new ArrayList<>();

        @Option(
                names = "--selector",
                paramLabel = "LABELS",
                description = "The pods with these labels, such as app=api.")
        @Nullable
        String selector;

        @Option(
                names = "--cgroup",
                paramLabel = "PATH",
                description = "A cgroup of this machine, and those beneath it.")
        @Nullable
        String cgroup;

        @Option(names = "--node", description = "Every container of the Kubernetes node on which this runs.")
        boolean node;

        @Option(
                names = "--samples",
                paramLabel = "FILE",
                description = "A recording made elsewhere; it needs --cpus, --cores and --kernel.")
        @Nullable
        Path samples;
    }

    @Mixin
    private final Subject subject = new Subject();

    @Mixin
    private final PrometheusOptions prometheus = new PrometheusOptions();

    @Option(
            names = "--for",
            paramLabel = "TIME",
            description = "How long to watch; 10m by default, or with --listen for ever.")
    private @Nullable String length;

    @Option(
            names = "--listen",
            paramLabel = "[HOST:]PORT",
            description = "Serves Prometheus metrics while it watches; on loopback unless HOST says otherwise.")
    private @Nullable String listen;

    @Option(
            names = "--profile",
            description = "Samples the stacks of throttled targets, to name what spent their quota.")
    private boolean profile;

    @Option(names = "--requests", paramLabel = "FILE", description = "The service's access log, with durations.")
    private @Nullable Path requests;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            description = "The log's format as the server's configuration has it, unless it is the server's default.")
    private @Nullable String logFormat;

    @Option(
            names = "--duration-unit",
            paramLabel = "UNIT",
            description = "Of logged durations that have none: s, ms, us or ns.")
    private LogOptions.@Nullable Unit durationUnit;

    @Option(
            names = "--stamp",
            paramLabel = "MOMENT",
            description = "Whether logged times are of arrival or completion; by default as the log's format has it.")
    private LogOptions.@Nullable Stamp stamp;

    @Option(
            names = "--what-if",
            paramLabel = "CPUS",
            split = ",",
            description = "The limits to try in the model, such as 0.5,1,2.")
    private List<String> whatIf = new ArrayList<>();

    @Option(
            names = "--max-delay",
            paramLabel = "TIME",
            description = "The delay that a limit may add at p99; 10ms by default.")
    private String maxDelay = "10ms";

    @Option(
            names = "--fail-on",
            paramLabel = "VERDICT",
            split = ",",
            description = "Exit 1 if a target has one of these verdicts, such as harmful or harmful,unknown.")
    private List<WatchVerdict> failOn = new ArrayList<>();

    @Mixin
    private final SamplesOptions recorded = new SamplesOptions();

    @Option(
            names = "--probe-namespace",
            paramLabel = "NS",
            description = "Where the probes of a cluster run; the pods' namespace by default.")
    private @Nullable String probeNamespace;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "The run's folder; runs/watch-NAME/TIMESTAMP by default.")
    private @Nullable Path out;

    @Option(names = "--label", paramLabel = "KEY=VALUE", description = "Stored with the run.")
    private Map<String, String> labels = new LinkedHashMap<>();

    @Mixin
    private final RuntimeFactory runtimes = new RuntimeFactory();

    @Override
    public Integer call() {
        checkUsage();
        if (prometheus.url != null) {
            print(format.render(prometheus.suspects(prometheus.url, runtimes.namespace)));
            return ExitCode.OK;
        }
        Duration delay = read("--max-delay", maxDelay, Units::duration);
        String name = subjectName();
        String command = "throttlelab "
                + ShellWords.join(spec.commandLine().getParseResult().originalArgs());
        WatchRun run = new WatchRun(
                name,
                new RunOptions(
                        out,
                        labels,
                        new Manifest.Invocation(
                                command, "", List.of(), 1, runtimes.namespace, runtimes.agentImage, null)),
                new WatchQuestions(
                        requests,
                        new LogOptions(durationUnit, stamp, logFormat),
                        whatIf.stream()
                                .map(limit ->
                                        read("--what-if", limit, Units::cpus).cpus())
                                .toList(),
                        delay),
                Throttlelab.VERSION);
        if (subject.samples != null) {
            return report(run.recorded(subject.samples, recorded.conditions()));
        }
        Duration time = isEndless() ? null : read("--for", requireNonNullElse(length, "10m"), Units::duration);
        if (time != null && (time.toSeconds() < 1 || time.compareTo(WatchRun.MAX_LENGTH) > 0)) {
            throw new BadPlanException("--for takes a time from 1s to " + Units.duration(WatchRun.MAX_LENGTH));
        }
        run.checkLog();
        // While a session is open, a signal leaves the time to work through the samples.
        try (MetricsServer metrics = listen == null ? null : new MetricsServer(listen, delay);
                Session session = newSession()) {
            if (metrics != null) {
                console().say("Serving " + metrics.url());
            }
            Consumer<FleetSnapshot> listener = metrics == null ? null : metrics::publish;
            return report(watch(
                    session,
                    discovery ->
                            run.live(discovery, time, profile, console(), new LiveTable(console(), delay), listener)));
        }
    }

    private boolean isEndless() {
        return listen != null && length == null;
    }

    private RunResult watch(Session session, Function<Discovery, RunResult> live) {
        if (subject.node) {
            return live.apply(new NodeContainers(session));
        }
        if (subject.cgroup != null) {
            return live.apply(new CgroupTree(session, subject.cgroup));
        }
        if (isOfCluster()) {
            try (KubernetesRuntime cluster = runtimes.kubernetes(session, ClusterSettings.DEFAULT, probeNamespace)) {
                return live.apply(new ClusterPods(cluster, runtimes.namespace, subject.selector, subject.pods));
            }
        }
        try (DockerRuntime docker = runtimes.docker(session)) {
            return live.apply(new EngineContainers(docker, subject.containers));
        }
    }

    /** The options that say what to watch, of those that were given. */
    private List<String> subjects() {
        return Stream.of(
                        "--all",
                        "--container",
                        "--pod",
                        "--selector",
                        "--cgroup",
                        "--node",
                        "--samples",
                        "--prometheus")
                .filter(spec.commandLine().getParseResult()::hasMatchedOption)
                .toList();
    }

    private boolean isOfCluster() {
        return !subject.pods.isEmpty() || subject.selector != null || subjects().isEmpty();
    }

    private String subjectName() {
        List<String> names = subject.pods.isEmpty() ? subject.containers : subject.pods;
        if (!names.isEmpty()) {
            return String.join(", ", names);
        }
        return subject.all || subject.node
                ? "all containers"
                : String.valueOf(ObjectUtils.<Object>firstNonNull(
                        subject.cgroup, subject.samples, subject.selector, runtimes.namespace));
    }

    private int report(RunResult result) {
        int code = new FinalReport(this).report(new RunResult(result.folder(), result.run(), false, true));
        if (result.interrupted()) {
            return ExitCode.INTERRUPTED;
        }
        return failOn.isEmpty() ? code : Math.max(code, ExitCode.of(RunSummarizer.of(result.run()), failOn));
    }

    private void checkUsage() {
        if (subjects().size() > 1) {
            throw new BadPlanException(String.join(" and ", subjects()) + " are mutually exclusive; give one of them");
        }
        if (subjects().isEmpty() && runtimes.namespace == null) {
            throw new BadPlanException(
                    "say what to watch: --all, --container NAME, --namespace NS, --pod NAME, --cgroup PATH or --samples FILE");
        }
        requireFor("--samples", subject.samples != null, "--cpus", "--period", "--cores", "--kernel");
        requireFor("a live watch", subject.samples == null && prometheus.url == null, "--for", "--listen", "--profile");
        requireFor("--prometheus", prometheus.url != null, "--since", "--token-file");
        requireFor(
                "a watch of the kernel",
                prometheus.url == null,
                "--requests",
                "--what-if",
                "--max-delay",
                "--out",
                "--label");
        requireFor("a watch with an end, which --for sets", !isEndless(), "--requests", "--what-if", "--profile");
        requireFor("pods", isOfCluster() || prometheus.url != null, "--namespace");
        requireFor("pods", isOfCluster(), "--probe-namespace");
        requireFor("--requests", requests != null, "--log-format", "--duration-unit", "--stamp");
        if (requests != null && !(Files.isReadable(requests) && Files.isRegularFile(requests))) {
            throw new BadPlanException(
                    "cannot read " + requests + "; check that it is a file, and that you may read it");
        }
        if (format == Format.HLOG) {
            throw new BadPlanException("--format hlog cannot show a watch; try text, json, csv, markdown or html");
        }
        if (out != null) {
            RunFolder.requireVacant(out);
        }
    }

    private void requireFor(String what, boolean applies, String... options) {
        for (String option : options) {
            if (!applies && spec.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new BadPlanException(option + " is only for " + what + "; leave it out");
            }
        }
    }

    static <T> T read(String option, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (BadPlanException e) {
            throw new BadPlanException(option + ": " + e.getMessage());
        }
    }
}
