package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.SurveyOrder;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The probe of one machine, and the groups that it surveys. It is started and called in the background, so that a slow
 * machine holds up no other, and an interrupt loses no report. One that fails is replaced.
 */
final class MachineProbe {
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(15);
    private static final Duration RENEWAL_INTERVAL = Duration.ofMinutes(15);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

    /** A report, with the machine that it is from. */
    record Reply(Machine machine, SurveyReport report) {}

    private final String machine;
    private final Discovery discovery;
    private final ExecutorService calls;
    private @Nullable Future<Reply> pending;
    private long retryAtNanos = System.nanoTime();

    // Only the pending call uses these.
    private final Map<Integer, CgroupLocator> surveyed = new HashMap<>();
    private @Nullable AgentClient agent;
    private long renewAtNanos;

    MachineProbe(String machine, Discovery discovery, ExecutorService calls) {
        this.machine = machine;
        this.discovery = discovery;
        this.calls = calls;
    }

    /** Asks for news of these groups, unless a call is under way or the probe has just failed. */
    void ask(List<SurveyOrder.Group> groups, boolean last) {
        if (pending == null && System.nanoTime() - retryAtNanos >= 0 && !(last && agent == null)) {
            pending = calls.submit(() -> call(groups, last));
        }
    }

    boolean isBusy() {
        return pending != null && !pending.isDone();
    }

    /** The reply, once it has come. Throws what the call threw. */
    @Nullable
    Reply take() {
        Future<Reply> done = pending;
        if (done == null || !done.isDone()) {
            return null;
        }
        try {
            Reply reply = done.get();
            pending = null;
            return reply;
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (ExecutionException e) {
            pending = null;
            agent = null;
            retryAtNanos = System.nanoTime() + RETRY_INTERVAL.toNanos();
            throw e.getCause() instanceof RuntimeException known ? known : new RuntimeFault("the probe failed", e);
        }
    }

    private Reply call(List<SurveyOrder.Group> groups, boolean last) {
        Map<Integer, CgroupLocator> wanted =
                groups.stream().collect(Collectors.toMap(SurveyOrder.Group::id, SurveyOrder.Group::cgroup));
        List<Integer> remove =
                surveyed.keySet().stream().filter(id -> !wanted.containsKey(id)).toList();
        if (agent == null || System.nanoTime() - renewAtNanos > 0) {
            AgentClient now = discovery.probe(machine);
            if (now != agent) {
                surveyed.clear();
            }
            agent = now;
            renewAtNanos = System.nanoTime() + RENEWAL_INTERVAL.toNanos();
        }
        List<SurveyOrder.Group> add = groups.stream()
                .filter(group -> !group.cgroup().equals(surveyed.get(group.id())))
                .toList();
        AgentClient client = requireNonNull(agent);
        Machine described = client.machine();
        SurveyReport report = client.call(Route.SURVEY, new SurveyOrder(add, remove, last), CALL_TIMEOUT);
        surveyed.clear();
        surveyed.putAll(wanted);
        return new Reply(described, report);
    }
}
