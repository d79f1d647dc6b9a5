package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.agent.os.HeldPath;
import dev.throttlelab.agent.os.Threads;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/**
 * HotSpot's attach protocol, for a JVM that listens from its start. The JDK's own client sends a signal to one that does not,
 * follows the target's links, and is not in the agent's image.
 */
final class JvmAttach {
    /** The JVM works within its quota, which may be small. */
    private static final int TIMEOUT_SECONDS = 60;

    private static final int MAX_REPLY = 1024;

    private JvmAttach() {}

    /** Loads a native agent by its path as the JVM sees it, or passes more options to one that is loaded. */
    static void load(int pid, String library, String options) throws IOException {
        try (HeldPath socket = HeldPath.inside(ProcFiles.root(pid), "/tmp/.java_pid" + ProcFiles.ownId(pid));
                SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            String reply = Threads.call("attach", () -> {
                        channel.connect(UnixDomainSocketAddress.of(socket.path()));
                        channel.write(UTF_8.encode(String.join("\0", "1", "load", library, "true", options, "")));
                        return new String(Channels.newInputStream(channel).readNBytes(MAX_REPLY), UTF_8);
                    })
                    .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
            if (!reply.matches("0\n(return code: )?0\\s*")) {
                throw new IOException("it answered " + reply.strip().replace('\n', ' '));
            }
        } catch (CompletionException e) {
            throw new IOException("it did not answer: " + e.getCause(), e);
        }
    }
}
