package dev.throttlelab.runtime.docker;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The kernel, the JVM and images each have their own names for a kind of CPU. */
final class Architectures {
    private static final Map<String, String> IMAGE_NAMES =
            Map.of("x86_64", "amd64", "aarch64", "arm64", "i386", "386", "armv7l", "arm");

    private Architectures() {}

    static String ofImages(String name) {
        return IMAGE_NAMES.getOrDefault(name, name);
    }

    /** Whether an engine runs an image without an emulator. An image that names no architecture is taken to. */
    static boolean runsNatively(@Nullable String image, String engine) {
        return image == null
                || image.isEmpty()
                || ofImages(image).equals(engine)
                || (image.equals("386") && engine.equals("amd64"));
    }
}
