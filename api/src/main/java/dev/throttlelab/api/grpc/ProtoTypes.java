package dev.throttlelab.api.grpc;

import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.TypeRegistry;
import com.google.protobuf.WrappersProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The methods and messages of a descriptor set, with protobuf's well-known types. */
public final class ProtoTypes {
    private static final List<FileDescriptor> WELL_KNOWN = List.of(
            AnyProto.getDescriptor(),
            DescriptorProtos.getDescriptor(),
            DurationProto.getDescriptor(),
            EmptyProto.getDescriptor(),
            FieldMaskProto.getDescriptor(),
            StructProto.getDescriptor(),
            TimestampProto.getDescriptor(),
            WrappersProto.getDescriptor());

    private final Map<String, FileDescriptorProto> unlinked = new LinkedHashMap<>();
    private final Map<String, FileDescriptor> linked = new HashMap<>();
    private final Map<String, MethodDescriptor> methods = new TreeMap<>();
    private final List<String> flaws = new ArrayList<>();
    private final TypeRegistry registry;

    /** Throws {@link IllegalArgumentException} if the bytes are no {@code FileDescriptorSet}. */
    public ProtoTypes(byte[] descriptorSet) {
        try {
            FileDescriptorSet.parseFrom(descriptorSet)
                    .getFileList()
                    .forEach(file -> unlinked.put(file.getName(), file));
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalArgumentException("not a descriptor set", e);
        }
        for (FileDescriptor file : WELL_KNOWN) {
            unlinked.remove(file.getName());
            linked.put(file.getName(), file);
        }
        List.copyOf(unlinked.keySet()).forEach(this::link);
        TypeRegistry.Builder messages = TypeRegistry.newBuilder();
        for (FileDescriptor file : linked.values()) {
            messages.add(file.getMessageTypes());
            file.getServices().stream()
                    .flatMap(service -> service.getMethods().stream())
                    .forEach(method -> methods.put(method.getService().getFullName() + "/" + method.getName(), method));
        }
        registry = messages.build();
    }

    /** Each as {@code package.Service/Method}. */
    public Set<String> methodNames() {
        return methods.keySet();
    }

    public Optional<GrpcMethod> method(String name) {
        return Optional.ofNullable(methods.get(name)).map(method -> new GrpcMethod(method, registry));
    }

    public Optional<Descriptor> message(String fullName) {
        return Optional.ofNullable(registry.find(fullName));
    }

    /** Why files were left out. That matters only to a plan that needs them. */
    public List<String> flaws() {
        return flaws;
    }

    /** An import that is missing does no harm if it only declares options, as those of code generators do. */
    private @Nullable FileDescriptor link(String name) {
        FileDescriptorProto file = unlinked.remove(name);
        if (file != null) {
            List<FileDescriptor> imports = new ArrayList<>();
            List<String> missing = new ArrayList<>();
            for (String imported : file.getDependencyList()) {
                Optional.ofNullable(link(imported)).ifPresentOrElse(imports::add, () -> missing.add(imported));
            }
            try {
                linked.put(name, FileDescriptor.buildFrom(file, imports.toArray(FileDescriptor[]::new)));
            } catch (DescriptorValidationException e) {
                flaws.add(name
                        + (missing.isEmpty()
                                ? " is not valid: " + e.getMessage()
                                : " lacks its import " + String.join(", ", missing)));
            }
        }
        return linked.get(name);
    }
}
