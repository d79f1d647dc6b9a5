package dev.throttlelab.runtime.url;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.runtime.Replica;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the CPUs of this machine that a service which already runs does not need. In doubt it needs them all. */
final class SpareCpus {
    /** The addresses that begin with the same {@code bits} as one of this machine's. */
    record Subnet(InetAddress own, int bits) {
        boolean holds(InetAddress other) {
            byte[] these = own.getAddress();
            byte[] those = other.getAddress();
            return these.length == those.length
                    && new BigInteger(1, these).xor(new BigInteger(1, those)).bitLength()
                            <= these.length * Byte.SIZE - bits;
        }
    }

    private SpareCpus() {}

    /** Null if there are none. {@code here} has the CPUs that the drivers may use. */
    static @Nullable CpuSet beside(Replica target, Machine here) {
        if (!here.kernel().startsWith("Linux")) {
            return null;
        }
        Replica.ProbeHandle probe = target.probe();
        CpuSet used = probe != null && probe.agent().machine().clock().equals(here.clock())
                ? probe.agent().call(Route.INSPECT, probe.cgroup()).limits().cpuset()
                : null;
        if (used != null && !used.containsAll(here.cpus())) {
            return here.cpus().minus(used);
        }
        // A user who pins the run has chosen these CPUs for the driver, unless the service has no others.
        if (Host.isPinned() && !here.cpus().equals(used)) {
            return here.cpus();
        }
        if (probe != null) {
            return null;
        }
        try {
            return isElsewhere(List.of(InetAddress.getAllByName(target.host())), localSubnets()) ? here.cpus() : null;
        } catch (IOException unresolved) {
            return null;
        }
    }

    static boolean isElsewhere(List<InetAddress> addresses, List<Subnet> local) {
        return addresses.stream()
                .noneMatch(address -> address.isLoopbackAddress()
                        || address.isAnyLocalAddress()
                        || local.stream().anyMatch(subnet -> subnet.holds(address)));
    }

    /** Beyond a network card are other machines. Behind a bridge or a virtual link may be this one's containers. */
    private static List<Subnet> localSubnets() throws IOException {
        return NetworkInterface.networkInterfaces()
                .flatMap(SpareCpus::localSubnets)
                .toList();
    }

    private static Stream<Subnet> localSubnets(NetworkInterface link) {
        boolean isCard = Files.exists(Path.of("/sys/class/net", link.getName(), "device"));
        return link.getInterfaceAddresses().stream()
                .map(own -> new Subnet(
                        own.getAddress(),
                        isCard ? own.getAddress().getAddress().length * Byte.SIZE : own.getNetworkPrefixLength()));
    }
}
