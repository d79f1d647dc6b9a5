package dev.throttlelab.runtime.local;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CgroupMounts;
import dev.throttlelab.api.cgroup.TargetLabels;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The containers of the Kubernetes node on which this process runs. The kubelet names a link after each container's pod,
 * namespace and id, so no call to the API server is needed.
 */
public final class NodeContainers implements Discovery {
    private static final File LINKS = new File("/var/log/containers");
    private static final Pattern ID = Pattern.compile("[0-9a-f]{64}");
    private static final Pattern LINK = Pattern.compile("([^_]+)_([^_]+)_(.+)-(" + ID + ")\\.log");

    private final AgentPool probes;
    private final AgentPool profilers;

    public NodeContainers(Session session) {
        probes = LocalAgents.pool(session);
        profilers = LocalAgents.profilers(session);
    }

    @Override
    public List<Found> targets() {
        String[] links = LINKS.list();
        if (links == null) {
            throw new RuntimeFault("cannot list " + LINKS + ", where a Kubernetes node names its containers");
        }
        return running(
                List.of(links),
                CgroupMounts.own().groups().stream()
                        .flatMap(folder -> ID.matcher(folder.getName()).results())
                        .map(MatchResult::group)
                        .collect(Collectors.toSet()));
    }

    /** A link outlives its container, and a cgroup does not. */
    static List<Found> running(List<String> links, Set<String> idsWithCgroups) {
        return links.stream()
                .sorted()
                .map(LINK::matcher)
                .filter(link -> link.matches() && idsWithCgroups.contains(link.group(4)))
                .map(NodeContainers::found)
                .toList();
    }

    @Override
    public boolean namesOne() {
        return false;
    }

    @Override
    public AgentClient probe(String machine) {
        return probes.take(0, 1).get(0);
    }

    @Override
    public AgentClient profiler(String machine) {
        return profilers.take(0);
    }

    @Override
    public void close() {
        profilers.close();
        probes.close();
    }

    private static Found found(Matcher link) {
        String name = String.join("/", link.group(2), link.group(1), link.group(3));
        return new Found(
                name,
                new TargetLabels(name, link.group(2), link.group(1), link.group(3), null, null, null),
                "",
                CgroupLocator.container(link.group(4)));
    }
}
