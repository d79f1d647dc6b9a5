package dev.throttlelab.agent.lab;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.LabOutcome;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs labs as the agent does. */
final class LabRuns {
    private static final ObjectMapper JSON = new ObjectMapper();

    private LabRuns() {}

    /** In this JVM. Settings are {@code name=value}, in canonical text. */
    static LabOutcome run(String kind, String... settings) throws Exception {
        return Lab.of(LabKind.named(kind).orElseThrow())
                .prepare(settings(settings))
                .call();
    }

    /** In this JVM, with every thread and process of the lab on one CPU. */
    static LabOutcome runOnOneCpu(String kind, String... settings) throws Exception {
        return Threads.call("test", () -> {
                    Libc.pinToOneCpu();
                    return run(kind, settings);
                })
                .get();
    }

    /** In a JVM of its own, with the options that the lab asks for. */
    static LabOutcome runInNewJvm(String kind, String... settings) throws Exception {
        List<String> options = LabKind.named(kind).orElseThrow().jvmOptions(settings(settings));
        String[] args = Stream.concat(Stream.of(kind), Stream.of(settings)).toArray(String[]::new);
        Process jvm = ChildJvm.builder(options, LabRuns.class, args).start();
        return JSON.readValue(jvm.getInputStream(), LabOutcome.class);
    }

    public static void main(String[] args) throws Exception {
        System.out.println(JSON.writeValueAsString(run(args[0], Arrays.copyOfRange(args, 1, args.length))));
    }

    static Map<String, String> settings(String... pairs) {
        return Stream.of(pairs).map(pair -> pair.split("=", 2)).collect(Collectors.toMap(p -> p[0], p -> p[1]));
    }
}
