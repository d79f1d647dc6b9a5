package dev.throttlelab.runtime.docker;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.runtime.UnsupportedSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The containers of one trial by service, and the limits that they are under. */
final class ServiceContainers {
    private record Member(String service, ManagedContainer container) {}

    private final List<Member> members = new ArrayList<>();
    private Cell applied;

    ServiceContainers(Cell cell) {
        this.applied = cell;
    }

    ManagedContainer add(String service, ManagedContainer container) {
        members.add(new Member(service, container));
        return container;
    }

    List<ManagedContainer> all() {
        return members.stream().map(Member::container).toList();
    }

    List<ManagedContainer> of(String service) {
        return members.stream()
                .filter(member -> member.service.equals(service))
                .map(Member::container)
                .toList();
    }

    void setLimits(String service, Limits next) {
        Limits present = applied.service(service).limits();
        UnsupportedSettings.requireOnlyCpuTimeChange(service, present, next);
        UnsupportedSettings.requireUnchanged("limits.burst", present.burst(), next.burst());
        of(service).forEach(container -> container.setCpuTime(next, next.shares() != present.shares()));
        applied = applied.withLimits(service, next);
    }

    String logs() {
        return all().stream()
                .map(container -> (members.size() > 1 ? "== " + container.displayName() + "\n" : "") + container.log())
                .collect(Collectors.joining("\n"));
    }
}
