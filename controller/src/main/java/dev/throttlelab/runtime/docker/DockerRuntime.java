package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNullElse;

import com.github.dockerjava.api.model.Info;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.ProfileRights;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.UnsupportedSettings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs targets as containers under a CPU quota and a cpuset. */
public final class DockerRuntime implements TargetRuntime {
    public static final String NAME = "docker";
    private static final long MIN_MEMORY_BYTES = 6 << 20;

    final Session session;
    final DockerEngine engine;
    final Images images;
    final RunResources resources;
    final DockerAgents agents = new DockerAgents(this);
    final AgentPool drivers = new AgentPool(slotId -> agents.start(slotId, false));
    private final AgentPool probes = new AgentPool(slotId -> agents.start(slotId, true));
    private final AgentPool profilers =
            ProfileRights.pool(slotId -> agents.startProfiler(), ProfileRights.OF_CONTAINERS);
    final VolumeCopies copies = new VolumeCopies(this);

    /** By what makes two projects the same: their resolved files, their seeds and their reach. */
    private final Map<List<Object>, ComposeStack> stacks = new ConcurrentHashMap<>();

    private final boolean buildsAgentImage;
    private @Nullable String agentImage;

    /** Throws {@link RuntimeFault}, saying what to do, when no engine answers. Without an agent image one is built when needed. */
    public DockerRuntime(Session session, @Nullable String agentImage) {
        this.session = session;
        this.agentImage = agentImage;
        this.buildsAgentImage = agentImage == null;
        this.engine = new DockerEngine();
        this.images = new Images(engine, session);
        this.resources = new RunResources(engine, session);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String describe() {
        return (engine.isPodman() ? "podman" : NAME) + " " + engine.info().getServerVersion();
    }

    /** The name of the agent's image, which is built now if it does not exist. */
    public synchronized String agentImage() {
        if (agentImage == null) {
            agentImage = images.agent();
        }
        return agentImage;
    }

    /** The process id, on the engine, of a running container of the user's. */
    public long processOf(String container) {
        return runningProcess(container)
                .orElseThrow(() -> new RuntimeFault("no container named " + container + " is running"));
    }

    /** A probe on the engine for a container of the user's, whose drivers are on the controller's machine. */
    public Replica.ProbeHandle probe(String container) {
        return new Replica.ProbeHandle(probes.take(0, 1).get(0), CgroupLocator.process(processOf(container)));
    }

    /** They are removed when this runtime is closed. */
    public AgentPool profilers() {
        return profilers;
    }

    @Override
    public void checkProfiler() {
        var unused = profilers.take(0);
    }

    private Optional<Long> runningProcess(String container) {
        return engine.find("inspect " + container, docker -> docker.inspectContainerCmd(container))
                .map(found -> found.getState().getPidLong())
                .filter(pid -> pid > 0);
    }

    @Override
    public List<String> refusals(Cell cell) {
        if (cell.target() instanceof Target.Manifests) {
            return List.of(UnsupportedSettings.NEEDS_CLUSTER);
        }

        List<String> reasons = new ArrayList<>(UnsupportedSettings.ofMachine(cell, cpus()));
        if (buildsAgentImage) {
            reasons.addAll(
                    UnsupportedSettings.ofJava(cell.target(), Runtime.version().feature()));
        }
        cell.services().forEach(service -> reasons.addAll(refusals(service.limits())));
        if (cell.target() instanceof Target.Compose compose) {
            reasons.addAll(ComposeRules.refusals(compose));
        }
        if (cell.hasScript() && !sharesThisKernel()) {
            reasons.add(
                    "a remote engine or Docker Desktop cannot run this machine's k6; use --runtime local, or load.journeys");
        }
        if (cell.target() instanceof Target.Command) {
            reasons.add(UnsupportedSettings.NEEDS_IMAGE);
        }
        if (cell.target() instanceof Target.Image image
                && image.network() != null
                && !engine.hasNetwork(image.network())) {
            reasons.add(
                    "target.network " + image.network() + " does not exist; 'docker network ls' lists those that do");
        }
        return reasons;
    }

    private boolean sharesThisKernel() {
        return engine.mayBeLocal()
                && System.getProperty("os.version").equals(engine.info().getKernelVersion());
    }

    private List<String> refusals(Limits limits) {
        List<String> reasons = new ArrayList<>();
        if (limits.burst() != null) {
            reasons.add("Docker has no setting for limits.burst; use --runtime local");
        }
        if (limits.cpus() != null && engine.lacks(Info::getCpuCfsQuota)) {
            reasons.add(
                    "this engine cannot set CPU quotas; a rootless one needs cgroup v2 and systemd's cpu controller delegated");
        }
        if (limits.cpuset() != null && engine.lacks(Info::getCpuSet)) {
            reasons.add("this engine cannot set cpusets; a rootless one needs systemd's cpuset controller delegated");
        }
        if (limits.memoryBytes() != null
                && (engine.lacks(Info::getMemoryLimit) || limits.memoryBytes() < MIN_MEMORY_BYTES)) {
            reasons.add("this engine cannot set that limits.memory; it needs the memory controller, and 6MiB at least");
        }
        return reasons;
    }

    @Override
    public Optional<String> whyOneAtATime(List<Cell> cells) {
        if (cells.stream()
                .anyMatch(cell -> cell.target() instanceof Target.Compose
                        || cell.dependencies().stream()
                                .anyMatch(service -> !service.limits().equals(Limits.NONE)))) {
            return Optional.of("the services of a stack share the whole machine");
        }
        if (cells.stream()
                .anyMatch(cell -> !cell.writableMounts().isEmpty()
                        || (cell.target() instanceof Target.Image image && image.network() != null))) {
            return Optional.of("they would all use the one target.network or writable mount");
        }
        return engine.lacks(Info::getCpuSet)
                ? Optional.of("this engine cannot set cpusets to keep them apart")
                : Optional.empty();
    }

    @Override
    public RuntimeInfo prepare(List<Cell> cells) {
        Map<String, String> digests = new TreeMap<>();
        Map<String, String> seeds = new TreeMap<>();
        Set<String> departures = new LinkedHashSet<>();
        for (Cell cell : cells) {
            if (cell.target() instanceof Target.Compose compose) {
                // By service, since an image's name may hold a variable's value.
                stack(compose)
                        .digests()
                        .forEach((service, id) ->
                                digests.merge("of " + service, id, (a, b) -> a.contains(b) ? a : a + " " + b));
                seeds.putAll(stack(compose).seeds());
                departures.addAll(stack(compose).departures());
            }
            for (Service service : cell.services()) {
                if (service.source() instanceof Target.Image image) {
                    digests.put(image.image(), images.id(image.image()));
                    portOf(cell, service);
                }
            }
        }
        digests.put(agentImage(), images.id(agentImage()));
        AgentPool pool = cells.stream().anyMatch(cell -> cell.target() instanceof Target.Url) ? probes : drivers;
        return new RuntimeInfo(pool.take(0, 1).get(0).machine(), describe(), digests, List.copyOf(departures), seeds);
    }

    @Override
    public Deployment deploy(Cell cell, Slot slot) {
        return engine.retryThroughRestart(() -> cell.target() instanceof Target.Compose compose
                ? new ComposeDeployment(this, stack(compose), cell, slot)
                : new DockerDeployment(this, cell, slot));
    }

    private ComposeStack stack(Target.Compose compose) {
        return stacks.computeIfAbsent(
                List.of(compose.model(), compose.seeds(), compose.reachesOutside()),
                key -> new ComposeStack(this, compose));
    }

    @Override
    public boolean answers() {
        return engine.answers();
    }

    @Override
    public List<String> removeOrphans() {
        return resources.removeOrphans();
    }

    @Override
    public void close() {
        try (engine) {
            Interruption.runToCompletion(() -> {
                drivers.close();
                probes.close();
                profilers.close();
                resources.removeOwn();
            });
        } catch (RuntimeFault e) {
            session.notice("Warning: " + e.getMessage() + "; 'throttlelab clean' removes what is left.");
        }
    }

    /** The port to load or to wait for. A guess among several could open long before the one that the target needs. */
    Optional<Integer> portOf(Cell cell, Service service) {
        Target.Image image = (Target.Image) service.source();
        List<Integer> ports = image.port() != null ? List.of(image.port()) : images.ports(image.image());
        boolean loaded = !cell.dependencies().contains(service);
        if (ports.size() > 1 || (loaded && ports.isEmpty())) {
            throw new BadPlanException("the image " + image.image() + " exposes "
                    + (ports.isEmpty() ? "no port" : "the ports " + ports) + "; say which to "
                    + (loaded ? "load with target.port" : "wait for with target.services." + service.name() + ".port"));
        }
        return ports.stream().findFirst();
    }

    /** The engine reports only how many CPUs it may use. If this machine has as many, they are taken to be the same. */
    private CpuSet cpus() {
        int count = requireNonNullElse(engine.info().getNCPU(), 1);
        CpuSet here = Host.describe().cpus();
        return engine.mayBeLocal() && here.size() == count ? here : CpuSet.parse("0-" + (count - 1));
    }
}
