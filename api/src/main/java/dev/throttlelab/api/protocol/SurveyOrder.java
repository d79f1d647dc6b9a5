package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLocator;
import java.util.List;

/**
 * Changes which groups a probe surveys, and asks for what it has read since the last order.
 *
 * @param add each replaces any group of its id
 * @param last whether to take a last reading of every group, and stop
 */
public record SurveyOrder(List<Group> add, List<Integer> remove, boolean last) {
    /** A {@code detailed} group is sampled finely all the time, with its threads and its children. */
    public record Group(int id, CgroupLocator cgroup, boolean detailed) {}
}
