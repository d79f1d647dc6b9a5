package dev.throttlelab.runtime.kubernetes;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One watch on all the pods of a run, so that checking on a pod costs no call, however many trials run at once. */
final class PodWatch implements AutoCloseable {
    private final Map<String, Consumer<PodState>> listeners = new ConcurrentHashMap<>();
    private final SharedIndexInformer<Pod> informer;

    PodWatch(ApiServer api, String run) {
        informer = api.call(
                "watch pods",
                client -> client.pods().withLabel(ClusterResources.RUN, run).inform(new ResourceEventHandler<>() {
                    @Override
                    public void onAdd(Pod pod) {
                        publish(new PodState(pod, false));
                    }

                    @Override
                    public void onUpdate(Pod before, Pod pod) {
                        publish(new PodState(pod, false));
                    }

                    @Override
                    public void onDelete(Pod pod, boolean finalStateUnknown) {
                        publish(new PodState(pod, true));
                    }
                }));
    }

    /** Passes on every state of the pod of that {@link ClusterResources#NAME}, from the watch's own thread. */
    void subscribe(String name, Consumer<PodState> listener) {
        listeners.put(name, listener);
    }

    void unsubscribe(String name) {
        listeners.remove(name);
    }

    @Override
    public void close() {
        informer.close();
    }

    private void publish(PodState state) {
        Consumer<PodState> listener =
                listeners.get(state.pod().getMetadata().getLabels().getOrDefault(ClusterResources.NAME, ""));
        if (listener != null) {
            listener.accept(state);
        }
    }
}
