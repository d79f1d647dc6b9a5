package dev.throttlelab.runtime;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What an image declares about the process that it runs.
 *
 * @param ports the TCP ports that it exposes
 * @param fileStart gives the first {@link #FILE_START_BYTES} of a file as ISO 8859-1, or empty text if there is no such file
 */
public record ImageConfig(
        List<Integer> ports,
        List<String> entrypoint,
        List<String> command,
        Map<String, String> env,
        String workdir,
        UnaryOperator<String> fileStart) {
    public static final int FILE_START_BYTES = 64 << 10;
}
