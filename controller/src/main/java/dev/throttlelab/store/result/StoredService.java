package dev.throttlelab.store.result;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.WorkloadContainer;
import dev.throttlelab.plan.parse.schema.TargetKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a run keeps of a {@link Service}. The parts that may be null are there for the kinds of target that have them. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredService(
        String name,
        TargetKind kind,
        int replicas,
        Limits limits,
        Target.@Nullable BuiltIn builtIn,
        @Nullable String lab,
        Target.@Nullable Launch image,
        @Nullable WorkloadContainer container,
        @Nullable Limits today,
        @Nullable List<String> limitKeys) {
    public StoredService {
        if ((kind == TargetKind.BUILT_IN && builtIn == null)
                || (kind == TargetKind.LAB && lab == null)
                || (kind == TargetKind.IMAGE && image == null)
                || (kind == TargetKind.MANIFESTS && container == null)) {
            throw new IllegalArgumentException("the service " + name + " does not say what ran");
        }
    }

    static StoredService of(Service service) {
        Target source = service.source();
        return new StoredService(
                service.name(),
                TargetKind.of(source),
                service.replicas(),
                service.limits(),
                source instanceof Target.BuiltIn given ? given : null,
                source instanceof Target.Lab given ? given.kind() : null,
                source instanceof Target.Image given ? given.written() : null,
                source instanceof Target.Manifests given ? given.container() : null,
                source instanceof Target.Stack ? service.today() : null,
                source instanceof Target.Compose given ? given.limitKeys(service.name()) : null);
    }

    /** A service that was running already, under these limits. */
    public static StoredService running(Limits limits) {
        return new StoredService(Service.TARGET, TargetKind.URL, 1, limits, null, null, null, null, null, null);
    }

    Service restore() {
        Target source = switch (kind) {
            case BUILT_IN -> requireNonNull(builtIn);
            case LAB -> new Target.Lab(requireNonNull(lab), Map.of());
            case IMAGE -> Target.Image.of(requireNonNull(image));
            case COMMAND -> new Target.Command(List.of(), null, Map.of(), Target.Ready.DEFAULT, Path.of(""));
            case COMPOSE -> Target.Compose.of(name, Objects.requireNonNullElse(limitKeys, List.of()));
            case MANIFESTS -> Target.Manifests.of(name, requireNonNull(container));
            case URL -> new Target.Url(SecretText.plain(""), null, null);
        };
        return new Service(name, source, replicas, limits, today == null ? limits : today);
    }
}
