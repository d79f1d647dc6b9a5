package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Copies of the user's volumes and paths, with their owners and modes. Each is read once in a run, and every start gets a
 * copy of that reading. The engine's archive calls do the work, on containers that never start.
 */
final class VolumeCopies {
    private static final Duration COPY_TIMEOUT = Duration.ofHours(1);
    private static final String ROOT = "/data";

    /** Where a path lies within its copy. It may be a file, which a volume's root cannot. */
    private static final String CONTENT = "/content";

    /** Something of the user's, which is only ever mounted read-only. */
    record Origin(Kind kind, String source) {
        enum Kind {
            VOLUME,
            FOLDER_AS_VOLUME,
            PATH
        }
    }

    /** {@code path} is where the copy of a {@link Origin.Kind#PATH} is on the engine's machine. */
    record Copy(String volume, String path) {}

    private record Reading(String volume, String digest) {}

    private final DockerRuntime docker;
    private final Map<Origin, Reading> readings = new HashMap<>();

    VolumeCopies(DockerRuntime docker) {
        this.docker = docker;
    }

    boolean exists(String volume) {
        return docker.engine
                .find("inspect a volume", client -> client.inspectVolumeCmd(volume))
                .isPresent();
    }

    /** Whether a running container has it or a part of it mounted, and may write to it. */
    boolean isInUse(Origin origin) {
        return docker.engine.call("list containers", client -> client.listContainersCmd()).stream()
                .flatMap(container -> requireNonNull(container.getMounts()).stream())
                .anyMatch(mount -> Boolean.TRUE.equals(mount.getRw())
                        && (origin.source.equals(mount.getName()) || overlap(origin.source, mount.getSource())));
    }

    private static boolean overlap(String path, @Nullable String other) {
        return other != null
                && !other.isEmpty()
                && ((path + "/").startsWith(other + "/") || other.startsWith(path + "/"));
    }

    /** Reads it, unless this run has done so, and returns a digest of it. {@code what} names it for the user. */
    synchronized String read(Origin origin, String what) {
        return readings.computeIfAbsent(origin, key -> reading(origin, what)).digest;
    }

    private Reading reading(Origin origin, String what) {
        boolean isVolume = origin.kind == Origin.Kind.VOLUME;
        // Mounting a volume that does not exist would create it.
        if (isVolume && !exists(origin.source)) {
            throw new BadPlanException(what + " starts as a copy of the Docker volume " + origin.source
                    + ", which does not exist; 'docker volume ls' lists those that do");
        }
        docker.session.notice("Copying " + what + ", so that yours is never written.");
        String reading = create("seed").volume;
        try {
            return new Reading(
                    reading,
                    copy(
                            new Mount()
                                    .withType(isVolume ? MountType.VOLUME : MountType.BIND)
                                    .withSource(origin.source)
                                    .withTarget(origin.kind == Origin.Kind.PATH ? ROOT + CONTENT : ROOT),
                            reading,
                            // A container mounts a volume that binds a folder under a name that does not tell the
                            // folder.
                            origin.kind == Origin.Kind.FOLDER_AS_VOLUME || isInUse(origin) ? what : null));
        } catch (RuntimeFault e) {
            // For a path that is missing, Compose would have made an empty folder.
            if (origin.kind != Origin.Kind.PATH || !e.reason().contains("source path does not exist")) {
                throw new RuntimeFault(what + " cannot be copied: " + e.reason(), e);
            }
            return new Reading(reading, "empty");
        }
    }

    /** A new volume with what was read, labelled with that role. */
    synchronized Copy copyOf(Origin origin, String role) {
        Copy copy = create(role);
        copy(volume(requireNonNull(readings.get(origin)).volume), copy.volume, null);
        return copy;
    }

    private Copy create(String role) {
        String name = docker.resources.nextName("copy");
        var created = docker.engine.call(
                "create a volume",
                client -> client.createVolumeCmd().withName(name).withLabels(docker.resources.labels(role)));
        return new Copy(name, created.getMountpoint() + CONTENT);
    }

    /**
     * Returns a digest of what was copied. A source that may be written meanwhile, which {@code live} names, is read again:
     * only if nothing has changed is the copy its state at one moment.
     */
    private String copy(Mount from, String to, @Nullable String live) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        try (ManagedContainer reader =
                        new ManagedContainer(docker.engine, docker.resources, "copy", "a copy's source");
                ManagedContainer writer = new ManagedContainer(docker.engine, docker.resources, "copy", "a copy")) {
            mount(reader, from.withReadOnly(true));
            mount(writer, volume(to));
            docker.engine.await("copy data", COPY_TIMEOUT, () -> {
                try (InputStream tar = docker.engine
                        .client()
                        .copyArchiveFromContainerCmd(reader.name(), ROOT)
                        .exec()) {
                    return docker.engine
                            .client()
                            .copyArchiveToContainerCmd(writer.name())
                            .withRemotePath("/")
                            .withTarInputStream(new DigestInputStream(tar, digest))
                            .exec();
                }
            });
            byte[] copied = digest.digest();
            if (live != null && !Arrays.equals(copied, digestOf(reader))) {
                throw new BadPlanException(
                        live + " was written to while it was copied, so the copy may be torn; stop the"
                                + " container that writes to it ('docker compose stop') until the run has begun, or have"
                                + " target.seed copy a volume that nothing uses");
            }
            return HexFormat.of().formatHex(copied, 0, 4);
        }
    }

    private byte[] digestOf(ManagedContainer reader) {
        return docker.engine.await("read data", COPY_TIMEOUT, () -> {
            try (InputStream tar = docker.engine
                    .client()
                    .copyArchiveFromContainerCmd(reader.name(), ROOT)
                    .exec()) {
                return DigestUtils.sha256(tar);
            }
        });
    }

    private void mount(ManagedContainer container, Mount mount) {
        container.create(
                docker.images.id(docker.agentImage()), "none", (create, host) -> host.withMounts(List.of(mount)));
    }

    private static Mount volume(String name) {
        return new Mount().withType(MountType.VOLUME).withSource(name).withTarget(ROOT);
    }
}
