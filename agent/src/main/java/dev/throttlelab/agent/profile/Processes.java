package dev.throttlelab.agent.profile;

import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The names and the code of a group's processes, kept up to date from the kernel's records, so that one which lives for a
 * millisecond is named too. A process that was there before the records began is read from {@code /proc}.
 */
final class Processes implements AutoCloseable {
    private static final int MAX_OPEN_FILES = 256;
    private static final Pattern INTERPRETER = Pattern.compile("(lib)?(python|php|ruby)(-fpm|-cgi)?[-.\\d]*(\\.so.*)?");

    /** One run of a program. */
    static final class Program {
        final int pid;
        final Ranges<Region> regions = new Ranges<>();
        String name;
        int parent;

        /** What its runtime hides from the kernel's call chains, if it is a JVM or an interpreter. */
        @Nullable
        Reason hides;

        @Nullable
        PerfMap perfMap;

        private boolean soughtPerfMap;

        private Program(int pid, String name) {
            this.pid = pid;
            this.name = name;
            parent = pid;
        }

        private void map(Region region) {
            regions.put(region.start(), region.end(), region);
            if (region.isJvm()) {
                hides = Reason.JVM_NOT_ATTACHED;
            } else if (hides == null && INTERPRETER.matcher(region.fileName()).matches()) {
                hides = Reason.INTERPRETER;
            }
        }
    }

    private record FileId(long device, long inode) {}

    // A thread is still sampled after the record of its end, so entries leave only when their room is needed.
    private final Map<Integer, Program> programs = new RecentMap<>(4096);
    private final Map<Integer, String> threadNames = new RecentMap<>(32_768);
    private final Map<FileId, CodeFile> files = new HashMap<>();
    private final List<PerfMap> perfMaps = new ArrayList<>();

    Program program(int pid) {
        return programs.computeIfAbsent(pid, unknown -> {
            Program program = new Program(pid, ProcFiles.name(pid));
            Region.of(pid).forEach(program::map);
            return program;
        });
    }

    String threadName(int tid) {
        return threadNames.computeIfAbsent(tid, ProcFiles::name);
    }

    void follow(PerfRecord record) {
        switch (record.type()) {
            case PerfRecord.MMAP2 -> program(record.pid()).map(record.region());
            case PerfRecord.COMM -> rename(record);
            case PerfRecord.FORK -> fork(record);
            default -> {}
        }
    }

    /** Opens what it will take to name an address of a region, while the process may still be there. */
    void hold(Program program, Region region) {
        if (region.isGenerated()) {
            if (!program.soughtPerfMap && perfMaps.size() < MAX_OPEN_FILES) {
                program.soughtPerfMap = true;
                program.perfMap = PerfMap.of(program.pid);
                if (program.perfMap != null) {
                    perfMaps.add(program.perfMap);
                }
            }
        } else if (files.size() < MAX_OPEN_FILES && region.inode() != 0) {
            CodeFile file = files.computeIfAbsent(new FileId(region.device(), region.inode()), id -> new CodeFile());
            file.open(program.pid, region);
            file.open(program.parent, region);
        }
    }

    @Nullable
    CodeFile file(Region region) {
        return files.get(new FileId(region.device(), region.inode()));
    }

    private void rename(PerfRecord record) {
        threadNames.put(record.tid(), record.name());
        if (record.isExec()) {
            Program next = new Program(record.pid(), record.name());
            next.parent = programs.getOrDefault(record.pid(), next).parent;
            programs.put(record.pid(), next);
        } else if (record.tid() == record.pid()) {
            program(record.pid()).name = record.name();
        }
    }

    private void fork(PerfRecord record) {
        threadNames.put(record.tid(), threadName(record.parentTid()));
        if (record.tid() == record.pid()) {
            Program parent = program(record.parentPid());
            Program child = new Program(record.pid(), parent.name);
            child.regions.putAll(parent.regions);
            child.hides = parent.hides;
            // The oldest known ancestor is the likeliest to be alive when the child's files are wanted.
            child.parent = parent.parent;
            programs.put(record.pid(), child);
        }
    }

    @Override
    public void close() {
        files.values().forEach(CodeFile::close);
        perfMaps.forEach(PerfMap::close);
    }
}
