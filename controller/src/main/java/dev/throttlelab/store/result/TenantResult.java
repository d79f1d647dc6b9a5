package dev.throttlelab.store.result;

import dev.throttlelab.api.cgroup.CgroupLimits;

/** The other tenants beside one replica: their limits as read back, and their CPU time in the window. */
public record TenantResult(CgroupLimits limits, long usageNanos) {}
