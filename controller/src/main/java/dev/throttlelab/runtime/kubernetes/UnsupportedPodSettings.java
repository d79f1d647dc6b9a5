package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.UnsupportedSettings;
import java.util.ArrayList;
import java.util.List;

/** What a pod cannot do. */
final class UnsupportedPodSettings {
    private UnsupportedPodSettings() {}

    /** What keeps a cell's pods out of the Guaranteed class. */
    static List<String> ofGuaranteed(Cell cell) {
        if (cell.target() instanceof Target.Manifests) {
            return List.of("the manifests give their pods a class; remove kubernetes.guaranteed");
        }
        Limits limits = cell.limits();
        return limits.cpus() != null
                        && limits.memoryBytes() != null
                        && cell.contention() == null
                        && (limits.request() == null || limits.request().equals(limits.cpus()))
                ? List.of()
                : List.of(
                        "kubernetes.guaranteed needs limits.cpus and limits.memory in every cell, no other limits.request, and no contention");
    }

    /** Returns the new limit, or throws {@link RuntimeFault} if a resize cannot make the change. */
    static CpuLimit requireResize(String service, Limits from, Limits to) {
        UnsupportedSettings.requireOnlyCpuTimeChange(service, from, to);
        UnsupportedSettings.requireUnchanged("limits.period", from.period(), to.period());
        UnsupportedSettings.requireUnchanged("limits.burst", from.burst(), to.burst());
        UnsupportedSettings.requireUnchanged("limits.request", from.request(), to.request());
        CpuLimit cpus = to.cpus();
        if (cpus == null) {
            throw new RuntimeFault("Kubernetes cannot remove the CPU limit of a running pod");
        }
        return cpus;
    }

    private static List<String> of(Limits limits) {
        List<String> reasons = new ArrayList<>();
        if (limits.cpuset() != null) {
            reasons.add("a pod cannot choose its CPUs, so limits.cpuset cannot be set; use --runtime docker or local");
        }
        if (!limits.period().equals(Limits.DEFAULT_PERIOD)) {
            reasons.add(
                    "the quota's period is the kubelet's setting, so limits.period cannot be set; use --runtime docker or local");
        }
        if (limits.startupCpus() != null && limits.cpus() == null) {
            reasons.add("Kubernetes cannot remove a running pod's CPU limit, so limits.startup_cpus needs limits.cpus");
        }
        if (limits.burst() != null) {
            reasons.add("a pod has no setting for limits.burst; use --runtime local");
        }
        return reasons;
    }

    /** Why a cell cannot run as pods, each with its remedy. */
    static List<String> of(Cell cell) {
        List<String> reasons = new ArrayList<>(cell.services().stream()
                .flatMap(service -> of(service.limits()).stream())
                .distinct()
                .toList());
        if (cell.target() instanceof Target.Manifests && cell.contention() != null) {
            reasons.add(
                    "contention needs one node, and manifests choose their own; add the tenants to them as a workload");
        }
        if (cell.target() instanceof Target.Manifests manifests
                && manifests.container().kind().equals("Pod")
                && cell.replicas() > 1) {
            reasons.add("a Pod has one replica; remove target.replicas, or make it a Deployment");
        }
        if (cell.target() instanceof Target.Command) {
            reasons.add(UnsupportedSettings.NEEDS_IMAGE);
        }
        if (cell.target() instanceof Target.Url) {
            reasons.add("target.url is driven from this machine; leave out --runtime kubernetes");
        }
        if (cell.target() instanceof Target.Compose) {
            return List.of(UnsupportedSettings.NEEDS_DOCKER);
        }
        if (cell.target() instanceof Target.Image image) {
            if (image.port() == null) {
                reasons.add(
                        "a cluster does not say which ports the image " + image.image() + " exposes; set target.port");
            }
            if (!image.mounts().isEmpty()) {
                reasons.add(
                        "target.mounts names files of this machine, which a pod cannot see; put them in the image, or use --runtime docker");
            }
            if (image.network() != null) {
                reasons.add("target.network names a Docker network; remove it, or use --runtime docker");
            }
            if (!cell.dependencies().isEmpty()) {
                reasons.add(
                        "target.services are started on Docker alone; deploy them on the cluster and name them in target.env, or use --runtime docker");
            }
        }
        return reasons;
    }
}
