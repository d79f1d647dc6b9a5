package dev.throttlelab.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The controller process that created a resource, named so that another process can tell whether it still runs. A pid
 * alone would not do: pids are reused, and mean nothing across boots or namespaces.
 *
 * @param namespace a digest of the boot and pid namespace in which {@code pid} has its meaning
 * @param started its start time, in the kernel's ticks since boot where there are any
 */
public record OwnerProcess(String namespace, long pid, long started) {
    /** Matches the text of an owner. */
    public static final Pattern TEXT = Pattern.compile("([0-9a-f]{8})-([0-9]{1,10})-([0-9]{1,18})");

    public static OwnerProcess self() {
        long pid = ProcessHandle.current().pid();
        return new OwnerProcess(ownNamespace(), pid, startOf(pid).orElse(0));
    }

    /**
     * Whether the owner that a label or name holds is dead; false if it holds none.
     *
     * @param ifUnknown the answer for an owner that cannot be seen from here, such as one on another machine
     */
    public static boolean isDead(String text, boolean ifUnknown) {
        Matcher owner = TEXT.matcher(text);
        if (!owner.find()) {
            return false;
        }
        // With /proc mounted to hide other users' processes, not even process 1 shows.
        if (!owner.group(1).equals(ownNamespace()) || ProcessHandle.of(1).isEmpty()) {
            return ifUnknown;
        }
        return !startOf(Long.parseLong(owner.group(2))).equals(OptionalLong.of(Long.parseLong(owner.group(3))));
    }

    @Override
    public String toString() {
        return namespace + "-" + pid + "-" + started;
    }

    private static OptionalLong startOf(long pid) {
        if (!Files.isDirectory(Path.of("/proc/self"))) {
            return ProcessHandle.of(pid).flatMap(process -> process.info().startInstant()).stream()
                    .mapToLong(Instant::toEpochMilli)
                    .findFirst();
        }
        try {
            String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return fields[0].equals("Z") ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(fields[19]));
        } catch (IOException gone) {
            return OptionalLong.empty();
        }
    }

    private static String ownNamespace() {
        String namespace;
        try {
            namespace = Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
        } catch (IOException notLinux) {
            namespace = System.getProperty("user.home")
                    + System.getProperty("os.version")
                    + ManagementFactory.getRuntimeMXBean().getName().replaceFirst("^[0-9]+", "");
        }
        return UUID.nameUUIDFromBytes(namespace.getBytes(UTF_8)).toString().substring(0, 8);
    }
}
