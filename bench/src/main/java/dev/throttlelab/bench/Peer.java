package dev.throttlelab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Another project's load generator. Each is given a script that prints its figures in one form. */
record Peer(String name, Programs programs) implements Generator {
    private static final String LUA = """
            done = function(summary, latency)
              print(string.format("\\nFIGURES %d %f %f %f %f", summary.requests, summary.requests / summary.duration * 1e6,
                latency:percentile(50), latency:percentile(95), latency:percentile(99)))
            end
            """;

    private static final String JAVASCRIPT = """
            import http from 'k6/http';
            export const options = {discardResponseBodies: true, summaryTrendStats: ['med', 'p(95)', 'p(99)'], scenarios: {load: SCENARIO}};
            export default function () { http.get('URL'); }
            export function handleSummary({metrics}) {
              const {count, rate} = metrics.http_reqs.values;
              const micros = ['med', 'p(95)', 'p(99)'].map(key => metrics.http_req_duration.values[key] * 1000);
              return {stdout: `\\nFIGURES ${count} ${rate} ${micros.join(' ')}\\n`};
            }
            """;

    /** Around a script of {@link SharedWork}. */
    private static final String ITERATIONS = """
            import exec from 'k6/execution';
            export const options = {vus: %s, duration: '%ss'};
            function must(holds) { if (!holds) exec.test.abort('a wrong response'); }
            export function handleSummary({metrics}) {
              const {count, rate} = metrics.iterations.values;
              const requests = %s;
              return {stdout: `\\nFIGURES ${count * requests} ${rate * requests} NaN NaN NaN\\n`};
            }
            """;

    /** Has k6 repeat a script as fast as it can, with that many requests in each iteration. */
    Figures iterate(String script, int requests, int seconds) throws Exception {
        return k6(script + ITERATIONS.formatted(CONNECTIONS, seconds, requests));
    }

    @Override
    public Figures atRate(int port, int rate, int seconds) throws Exception {
        return name.equals("k6")
                ? k6(
                        port,
                        "executor: 'constant-arrival-rate', maxVUs: 1024, rate: " + rate + ", preAllocatedVUs: "
                                + CONNECTIONS,
                        seconds)
                : wrk(port, List.of("-R" + rate), seconds);
    }

    @Override
    public Figures atMaxRate(int port, int unreachableRate, int seconds) throws Exception {
        return switch (name) {
            case "k6" -> k6(port, "executor: 'constant-vus', vus: " + CONNECTIONS, seconds);
            case "wrk" -> wrk(port, List.of(), seconds);
            default -> atRate(port, unreachableRate, seconds);
        };
    }

    private Figures wrk(int port, List<String> pace, int seconds) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                name,
                "-t1",
                "-c" + CONNECTIONS,
                "-d" + seconds + "s",
                "--timeout",
                "10s",
                "-s",
                programs.write("figures.lua", LUA)));
        command.addAll(pace);
        command.add(url(port));
        return figures(programs.run(Programs.ON_GENERATORS_CPU, command.toArray(String[]::new)));
    }

    private Figures k6(int port, String executor, int seconds) throws Exception {
        return k6(JAVASCRIPT
                .replace("SCENARIO", "{" + executor + ", duration: '" + seconds + "s'}")
                .replace("URL", url(port)));
    }

    private Figures k6(String script) throws Exception {
        return figures(programs.run(
                Programs.ON_GENERATORS_CPU,
                name,
                "run",
                "--quiet",
                "--no-usage-report",
                "--address=",
                programs.write("load.js", script)));
    }

    private static String url(int port) {
        return "http://127.0.0.1:" + port + "/";
    }

    private Figures figures(Programs.Finished finished) {
        double[] numbers = finished.output()
                .lines()
                .filter(line -> line.startsWith("FIGURES "))
                .flatMap(line -> Stream.of(line.split(" ", -1)).skip(1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        if (numbers.length == 0
                || finished.output().contains("Non-2xx")
                || finished.output().contains("Request Failed")) {
            throw new IllegalStateException(name + " did not measure:\n" + finished.output());
        }
        return new Figures(
                numbers[1],
                numbers[2],
                numbers[3],
                numbers[4],
                finished.cpuNanos() / 1e3 / numbers[0],
                finished.peakMegabytes());
    }
}
