package dev.throttlelab.runtime.docker;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.StreamType;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Background;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.apache.commons.io.IOUtils;

/**
 * Reaches an agent through the engine's own API, for when its loopback is not ours: a remote engine, or a controller
 * in a container. Each connection is a process in the agent's container, never in a target's.
 */
final class ExecTunnel implements AutoCloseable {
    private static final String PIPE =
            "java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx16m -jar /agent.jar pipe " + AgentLaunch.PORT;

    private final DockerEngine engine;
    private final String container;
    private final ServerSocket server;

    ExecTunnel(DockerEngine engine, String container) {
        this.engine = engine;
        this.container = container;
        try {
            this.server = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new RuntimeFault("cannot listen on loopback: " + e.getMessage(), e);
        }
        Background.start("docker-tunnel", () -> {
            while (!server.isClosed()) {
                forward(server.accept());
            }
        });
    }

    Endpoint endpoint() {
        return Endpoint.plain(server.getInetAddress().getHostAddress(), server.getLocalPort());
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(server);
    }

    private void forward(Socket socket) throws IOException {
        try {
            socket.setTcpNoDelay(true);
            String exec = engine.call(
                            "reach the driver",
                            docker -> docker.execCreateCmd(container)
                                    .withAttachStdin(true)
                                    .withAttachStdout(true)
                                    .withCmd(PIPE.split(" ", -1)))
                    .getId();
            engine.client()
                    .execStartCmd(exec)
                    .withStdIn(socket.getInputStream())
                    .exec(new ResultCallback.Adapter<Frame>() {
                        @Override
                        public void onNext(Frame frame) {
                            try {
                                if (frame.getStreamType() == StreamType.STDOUT) {
                                    socket.getOutputStream().write(frame.getPayload());
                                }
                            } catch (IOException e) {
                                onError(e);
                            }
                        }

                        @Override
                        public void close() throws IOException {
                            socket.close();
                            super.close();
                        }
                    });
        } catch (IOException | RuntimeFault e) {
            // The caller is cut off, and reports its agent as lost.
            socket.close();
        }
    }
}
