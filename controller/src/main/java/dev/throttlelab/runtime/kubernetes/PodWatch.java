package dev.throttlelab.runtime.kubernetes;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One watch on all the pods of a run, so that checking on a pod costs no call, however many trials run at once. */
final class PodWatch implements AutoCloseable {
    private final Map<String, Consumer<PodState>> followers = new ConcurrentHashMap<>();
    private final SharedIndexInformer<Pod> informer;

    PodWatch(ApiServer api, String run) {
        informer = api.call(
                "watch pods",
                client -> client.pods().withLabel(ClusterResources.RUN, run).inform(new ResourceEventHandler<>() {
                    @Override
                    public void onAdd(Pod pod) {
                        tell(new PodState(pod, false));
                    }

                    @Override
                    public void onUpdate(Pod before, Pod pod) {
                        tell(new PodState(pod, false));
                    }

                    @Override
                    public void onDelete(Pod pod, boolean finalStateUnknown) {
                        tell(new PodState(pod, true));
                    }
                }));
    }

    /** Passes on every state of the pod of that {@link ClusterResources#NAME}, from the watch's own thread. */
    void follow(String name, Consumer<PodState> follower) {
        followers.put(name, follower);
    }

    void forget(String name) {
        followers.remove(name);
    }

    @Override
    public void close() {
        informer.close();
    }

    private void tell(PodState state) {
        Consumer<PodState> follower =
                followers.get(state.pod().getMetadata().getLabels().getOrDefault(ClusterResources.NAME, ""));
        if (follower != null) {
            follower.accept(state);
        }
    }
}
