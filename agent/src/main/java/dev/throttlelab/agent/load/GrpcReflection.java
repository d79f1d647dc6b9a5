package dev.throttlelab.agent.load;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.UnknownFieldSet;
import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.protocol.ReflectionOrder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** Collects a server's descriptors from gRPC's reflection service, whose two versions have the same messages. */
public final class GrpcReflection {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    // The numbers of fields in reflection.proto.
    private static final int FILE_BY_FILENAME = 3;
    private static final int FILE_CONTAINING_SYMBOL = 4;
    private static final int LIST_SERVICES = 7;
    private static final int FILE_DESCRIPTOR_RESPONSE = 4;
    private static final int LIST_SERVICES_RESPONSE = 6;
    private static final int FIRST = 1;

    private final Driver driver;
    private final ReflectionOrder order;
    private final String method;
    private final Map<String, FileDescriptorProto> files = new LinkedHashMap<>();

    private GrpcReflection(Driver driver, ReflectionOrder order, String version) {
        this.driver = driver;
        this.order = order;
        this.method = "grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo";
    }

    /** Throws {@link IllegalStateException} if the server does not answer. */
    public static ReflectionOrder.Reply ask(Driver driver, ReflectionOrder order) {
        try {
            ReflectionOrder.Reply reply = new GrpcReflection(driver, order, "v1").collect();
            boolean absent = reply.status() == GrpcStatus.UNIMPLEMENTED.code() || reply.status() == 404;
            return absent ? new GrpcReflection(driver, order, "v1alpha").collect() : reply;
        } catch (CompletionException | IOException e) {
            throw new IllegalStateException("gRPC reflection failed: " + FailureClassifier.describe(e), e);
        }
    }

    private ReflectionOrder.Reply collect() throws IOException {
        UntypedCall listing = call(LIST_SERVICES, List.of("*"));
        if (listing.status() != GrpcStatus.OK.code()) {
            return new ReflectionOrder.Reply(listing.status(), new byte[0]);
        }
        List<String> symbols = new ArrayList<>(order.symbols());
        for (ByteString name : listing.bytesAt(LIST_SERVICES_RESPONSE, FIRST, FIRST)) {
            symbols.add(name.toStringUtf8());
        }
        addFiles(FILE_CONTAINING_SYMBOL, symbols.stream().distinct().toList());
        // Most servers send a file's imports with it, but they need not.
        Set<String> asked = new HashSet<>();
        List<String> missing;
        do {
            missing = imports()
                    .filter(name -> !files.containsKey(name) && asked.add(name))
                    .toList();
            addFiles(FILE_BY_FILENAME, missing);
        } while (!missing.isEmpty());
        return new ReflectionOrder.Reply(
                GrpcStatus.OK.code(),
                FileDescriptorSet.newBuilder()
                        .addAllFile(files.values())
                        .build()
                        .toByteArray());
    }

    private Stream<String> imports() {
        return files.values().stream().flatMap(file -> file.getDependencyList().stream());
    }

    /** A name that the server does not know adds nothing. The controller says so if the plan needs it. */
    private void addFiles(int question, List<String> names) throws IOException {
        if (names.isEmpty()) {
            return;
        }
        UntypedCall answers = call(question, names);
        if (answers.status() != GrpcStatus.OK.code()) {
            throw new IOException(GrpcStatus.describe(answers.status()));
        }
        for (ByteString bytes : answers.bytesAt(FILE_DESCRIPTOR_RESPONSE, FIRST)) {
            FileDescriptorProto file = FileDescriptorProto.parseFrom(bytes);
            files.put(file.getName(), file);
        }
    }

    private UntypedCall call(int question, List<String> names) throws IOException {
        List<UnknownFieldSet> messages =
                names.stream().map(name -> UntypedCall.message(question, name)).toList();
        return UntypedCall.send(driver, order.endpoint(), method, order.headers(), messages, TIMEOUT);
    }
}
