package dev.throttlelab.plan.parse;

import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.plan.GrpcCall;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.grpc.CallRules;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.RequestKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a plan's gRPC calls, and checks that they fit the rest of it. {@link CallRules} checks them against their types. */
final class GrpcSection {
    private GrpcSection() {}

    /** gRPC makes HTTP/2 the default. */
    static void complete(Settings cell) {
        if (!cell.isWritten(LoadKeys.HTTP) && hasCalls(cell)) {
            cell.put(LoadKeys.HTTP.name(), new ParsedValue<>("2", "2", SourceLocation.DEFAULT, false));
        }
    }

    static @Nullable GrpcCall call(Settings entry, @Nullable InputFile proto) {
        String method = entry.find(RequestKeys.GRPC);
        return method == null ? null : new GrpcCall(method, proto == null ? null : proto.bytes());
    }

    static void check(List<Settings> cells, ProblemList problems) {
        List<Settings> entries = entries(cells.get(0));
        entries.forEach(entry -> checkEntry(entry, problems));
        boolean hasCalls = hasCalls(cells.get(0));
        for (Settings cell : cells) {
            if (hasCalls && "1.1".equals(cell.find(LoadKeys.HTTP))) {
                problems.add(cell.origin(LoadKeys.HTTP), "load.http: gRPC needs HTTP/2; remove load.http");
            }
            if (!hasCalls && cell.isWritten(LoadKeys.PROTO)) {
                problems.add(
                        cell.origin(LoadKeys.PROTO),
                        "load.proto is for gRPC calls; give a request grpc: package.Service/Method, or remove it");
            }
        }
    }

    /** Checks the calls of a plan that has no other problem against {@code load.proto}, if it has that. */
    static void checkTypes(List<Settings> cells, RequestBuilder builder, ProblemList problems) {
        Set<InputFile> checked = new HashSet<>();
        for (Settings cell : cells) {
            InputFile proto = cell.find(LoadKeys.PROTO);
            if (proto == null || !checked.add(proto)) {
                continue;
            }
            CallRules rules = new CallRules(new ProtoTypes(proto.bytes()), "load.proto", builder.values);
            List<Settings> entries = entries(cell);
            List<Load.Request> requests = Stream.concat(builder.ofSetup(cell).stream(), builder.ofLoad(cell).stream())
                    .toList();
            for (int i = 0; i < entries.size(); i++) {
                SourceLocation origin = entries.get(i).origin(RequestKeys.GRPC);
                rules.problems(requests.get(i)).forEach(problem -> problems.add(origin, problem));
            }
        }
    }

    private static void checkEntry(Settings entry, ProblemList problems) {
        boolean isCall = entry.isWritten(RequestKeys.GRPC);
        String type = entry.map(RequestKeys.HEADERS).entrySet().stream()
                .filter(header -> header.getKey().equalsIgnoreCase("Content-Type"))
                .map(header -> header.getValue().value())
                .findFirst()
                .orElse(null);
        for (Key<String> key : List.of(RequestKeys.METHOD, RequestKeys.PATH)) {
            if (isCall && entry.isWritten(key)) {
                problems.add(entry.origin(key), "a gRPC call has no " + key.name() + "; remove it");
            }
        }
        if (isCall && type != null && !GrpcFrames.isContentType(type)) {
            problems.add(
                    entry.origin(RequestKeys.GRPC), "a gRPC call is sent as application/grpc; remove its Content-Type");
        }
        for (int status : entry.list(RequestKeys.EXPECT)) {
            GrpcStatus named = GrpcStatus.of(status);
            if (isCall && named == null) {
                problems.add(
                        entry.origin(RequestKeys.EXPECT),
                        "expect: " + status + " is a status of HTTP; write gRPC's, such as [OK, NOT_FOUND]");
            } else if (!isCall && named != null && !GrpcFrames.isContentType(type)) {
                problems.add(
                        entry.origin(RequestKeys.EXPECT),
                        "expect: " + named + " (" + status + ") is a status of gRPC; write one from 200 to 599");
            }
        }
    }

    private static boolean hasCalls(Settings cell) {
        return entries(cell).stream().anyMatch(entry -> entry.isWritten(RequestKeys.GRPC));
    }

    /** Those of the setup, and then those of the load. */
    private static List<Settings> entries(Settings cell) {
        Stream<Settings> steps =
                cell.list(LoadKeys.JOURNEYS).stream().flatMap(journey -> JourneySection.requestsOf(journey).stream());
        return Stream.concat(
                        Stream.of(LoadKeys.SETUP, LoadKeys.REQUESTS).flatMap(key -> cell.list(key).stream()), steps)
                .toList();
    }
}
