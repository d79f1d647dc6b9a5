package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.LoadOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One journey, from when its first step leaves the queue until its last one ends. Only its event loop may use it. */
final class OpenJourney {
    private static final int BASE_BYTES = 250;
    private static final int CAPTURE_BYTES = 150;

    /** Its position among the order's journeys. */
    final int position;

    /** Of the current step. */
    long dueNanos;

    /** When the current step would be due if responses took no time. This decides which window it belongs to. */
    long plannedNanos;

    /** The sum over the steps that have succeeded. */
    long latencyNanos;

    /** The current step's place in the trace. */
    int traceSlot;

    private final List<LoadOrder.Step> steps;

    /** What a journey captures, such as a form's token, is good only in the session that the setup's cookies stand for. */
    private final boolean keepsItsSetup;

    private Scope scope;
    private int step;
    private String host = "";
    private String target = "";
    private List<String> setCookies = List.of();

    OpenJourney(int position, List<LoadOrder.Step> steps, long dueNanos, Scope scope) {
        this.position = position;
        this.steps = steps;
        this.dueNanos = dueNanos;
        this.plannedNanos = dueNanos;
        this.scope = scope;
        this.keepsItsSetup = !scope.cookies().isEmpty();
    }

    /** The current step, given the setup as it is now. */
    ScheduledRequest request(List<RequestFactory> factories, Scope setup) {
        if (!keepsItsSetup) {
            scope = scope.withSetup(setup.fromSetup(), scope.cookies());
        }
        int request = steps.get(step).request();
        return new ScheduledRequest(dueNanos, request, factories.get(request), scope, this);
    }

    void sending(String toHost, String toTarget) {
        host = toHost;
        target = toTarget;
        setCookies = List.of();
    }

    String target() {
        return target;
    }

    /** Keeps the cookies among a response's headers, and returns whether there were any. */
    boolean received(Iterable<Map.Entry<String, String>> headers) {
        for (Map.Entry<String, String> header : headers) {
            if (header.getKey().equalsIgnoreCase("Set-Cookie")) {
                setCookies = setCookies.isEmpty() ? new ArrayList<>() : setCookies;
                setCookies.add(header.getValue());
            }
        }
        return !setCookies.isEmpty();
    }

    boolean isAtLastStep() {
        return step == steps.size() - 1;
    }

    List<LoadOrder.Step> stepsAfterThis() {
        return steps.subList(step + 1, steps.size());
    }

    /** Keeps what the current step got, and moves on. The time that the driver took to read it is no step's latency. */
    void advance(long endNanos, long readNanos, Map<String, String> captured) {
        scope = scope.withOwn(captured, scope.cookies().with(setCookies, host, target));
        sending("", "");
        long think = steps.get(++step).thinkNanos();
        plannedNanos += think;
        dueNanos = Math.max(endNanos + think, readNanos);
    }

    /** Roughly the memory that it takes between two steps. */
    long bytes() {
        long bytes = BASE_BYTES + scope.cookies().bytes();
        for (String value : scope.own().values()) {
            bytes += CAPTURE_BYTES + value.length();
        }
        return bytes;
    }
}
