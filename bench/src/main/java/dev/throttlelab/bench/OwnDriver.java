package dev.throttlelab.bench;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Session;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Our driver, started and warmed up as a run would do it. {@code DRIVER_OPTS} adds options for its JVM. */
final class OwnDriver implements Generator, AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int DEFAULT_CONNECTIONS = 1024;

    private final Session session = new Session(System.err::println);
    private final Process process;
    private final AgentClient agent;

    final double warmupSeconds;

    /** Takes the highest rate that it will be asked for. */
    OwnDriver(double peakRate) throws IOException {
        List<String> command = new ArrayList<>(Programs.ON_GENERATORS_CPU);
        command.add(ChildJvm.java());
        List<String> arguments = AgentLaunch.control(peakRate >= Protocol.HEAVY_RATE)
                .arguments(AgentLaunch.jar().toString(), "127.0.0.1", 0);
        int jar = arguments.indexOf("-jar");
        command.addAll(arguments.subList(0, jar));
        Stream.of(System.getenv().getOrDefault("DRIVER_OPTS", "").split(" ", -1))
                .filter(option -> !option.isEmpty())
                .forEach(command::add);
        command.addAll(arguments.subList(jar, arguments.size()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        Protocol.TOKEN_VARIABLE,
                        session.token(),
                        Protocol.WATCHDOG_VARIABLE,
                        Protocol.PARENT,
                        "MALLOC_ARENA_MAX",
                        "2"));
        process = builder.start();
        String line =
                requireNonNull(process.inputReader(StandardCharsets.UTF_8).readLine(), "the driver did not start");
        Endpoint endpoint = Endpoint.plain("127.0.0.1", Integer.parseInt(line.substring(Protocol.LISTENING.length())));
        agent = session.agent("the driver", endpoint, endpoint, null);
        // As in a run whose target has other CPUs.
        agent.pin(agent.machine().cpus(), true);
        long began = System.nanoTime();
        agent.warmUp(peakRate);
        warmupSeconds = (System.nanoTime() - began) / 1e9;
    }

    @Override
    public String name() {
        return "throttlelab";
    }

    @Override
    public Figures atRate(int port, int rate, int seconds) {
        return drive(port, rate, seconds, DEFAULT_CONNECTIONS, true);
    }

    @Override
    public Figures atMaxRate(int port, int unreachableRate, int seconds) {
        return drive(port, unreachableRate, seconds, CONNECTIONS, false);
    }

    /** Work at a rate of requests that may be too high. Those that succeed within the window count. */
    Figures offer(SharedWork work, int rate, int seconds) {
        return drive(work.order(steady(rate / work.requests().size(), seconds), TIMEOUT.toNanos()), seconds, false);
    }

    /** The same load as {@link #atRate}, of which no request need succeed. */
    Figures unanswered(int port, int rate, int seconds) {
        return drive(port, rate, seconds, DEFAULT_CONNECTIONS, false);
    }

    @Override
    public void close() {
        agent.close();
        session.close();
        process.destroyForcibly().onExit().join();
    }

    private Figures drive(int port, int rate, int seconds, int connections, boolean allMustSucceed) {
        Endpoint server = Endpoint.plain("127.0.0.1", port);
        return drive(LoadOrder.ofGet(server, steady(rate, seconds), TIMEOUT, connections), seconds, allMustSucceed);
    }

    private static Schedule steady(int rate, int seconds) {
        return Schedule.steady(Arrivals.CONSTANT, rate, Duration.ofSeconds(seconds), 1);
    }

    private Figures drive(LoadOrder order, int seconds, boolean allMustSucceed) {
        agent.call(Route.LOAD_PREPARE, order);
        Duration cpuBefore = cpu();
        agent.call(Route.LOAD_START, new LoadOrder.Start(false, 0, agent.ask(Route.CLOCK) + 100_000_000));
        // A run asks for progress twice a second, and the driver pays for that here too.
        do {
            Interruption.sleep(Duration.ofMillis(500));
        } while (!agent.ask(Route.LOAD_PROGRESS).done());
        double cpuMicros = cpu().minus(cpuBefore).toNanos() / 1e3;
        LoadReport report = agent.ask(Route.LOAD_REPORT);
        agent.reset();
        Histogram latency = Histograms.merge(
                report.requests().stream().map(LoadReport.Request::okLatency).toList());
        for (LoadReport.Request request : report.requests()) {
            if (!request.failures().isEmpty()) {
                throw new IllegalStateException(request.name() + " failed: " + request.failures());
            }
        }
        long planned = order.window().count() * order.requests().size();
        if (allMustSucceed && latency.getTotalCount() != planned) {
            throw new IllegalStateException(
                    "only " + latency.getTotalCount() + " of " + planned + " requests succeeded");
        }
        return new Figures(
                (double) report.okInWindow() / seconds,
                latency.getValueAtPercentile(50),
                latency.getValueAtPercentile(95),
                latency.getValueAtPercentile(99),
                cpuMicros / latency.getTotalCount(),
                Programs.peakMegabytes(process));
    }

    private Duration cpu() {
        return process.info().totalCpuDuration().orElseThrow();
    }
}
