package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNullElse;

import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.ContainerConfig;
import dev.throttlelab.runtime.ImageConfig;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Reads an image's configuration and files without running it. */
public final class ImageInspector {
    private final DockerRuntime docker;

    public ImageInspector(DockerRuntime docker) {
        this.docker = docker;
    }

    /** Empty unless the engine has the image already. */
    public Optional<ImageConfig> ifLocal(String image) {
        return docker.images.inspect(image).map(found -> pulling(image));
    }

    /** Pulls the image if the engine does not have it. */
    public ImageConfig pulling(String image) {
        ContainerConfig config = requireNonNullElse(docker.images.fetch(image).getConfig(), new ContainerConfig());
        return new ImageConfig(
                docker.images.ports(image),
                words(config.getEntrypoint()),
                words(config.getCmd()),
                docker.images.environment(image),
                requireNonNullElse(config.getWorkingDir(), "/"),
                path -> fileStart(image, path));
    }

    /** The engine gives files only from a container, so one is created and never started. */
    private String fileStart(String image, String path) {
        try (ManagedContainer container = new ManagedContainer(docker.engine, docker.resources, "inspect", image)) {
            container.create(image, "none", (create, host) -> create.withCmd("unused"));
            return docker.engine.await(
                    "read " + path + " in " + image, DockerEngine.TIMEOUT, () -> fileStart(container, path));
        } catch (RuntimeFault unreadable) {
            // A file is only a hint, and the failed call is in the diagnostic log.
            return "";
        }
    }

    private String fileStart(ManagedContainer container, String path) throws IOException {
        var copy = docker.engine.client().copyArchiveFromContainerCmd(container.name(), path);
        try (TarArchiveInputStream tar = new TarArchiveInputStream(copy.exec())) {
            return tar.getNextEntry() == null
                    ? ""
                    : new String(tar.readNBytes(ImageConfig.FILE_START_BYTES), StandardCharsets.ISO_8859_1);
        } catch (NotFoundException e) {
            return "";
        }
    }

    private static List<String> words(String @Nullable [] words) {
        return List.of(ArrayUtils.nullToEmpty(words));
    }
}
