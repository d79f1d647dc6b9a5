package dev.throttlelab.agent.profile;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call chain from the kernel, with the regions that its addresses were in at the time. */
final class KernelSample implements TakenSample {
    private static final int MAX_CHAIN = Integer.parseInt(ProcFiles.kernelSetting("perf_event_max_stack", "127"));

    private final Processes processes;
    private final Processes.Program program;
    private final String process;
    private final String thread;
    private final long nanos;
    private final boolean inKernel;
    private final boolean truncated;
    private final long[] chain;
    private final long perfMapSize;

    /** One for each address, up to the first that is in no code. What follows that one is not a call chain. */
    private final List<Region> regions = new ArrayList<>();

    KernelSample(PerfRecord record, Processes processes) {
        this.processes = processes;
        program = processes.program(record.pid());
        process = program.name;
        thread = processes.threadName(record.tid());
        nanos = record.nanos();
        inKernel = record.inKernel();
        long[] given = record.callChain();
        truncated = given.length >= MAX_CHAIN;
        Region top = given.length == 0 ? null : hold(given[0]);
        CodeFile file = top == null ? null : processes.file(top);
        chain = top == null || file == null ? given : file.mend(given, offset(top, given[0]), record.stackTop());
        for (int i = 0; i < chain.length; i++) {
            Region region = hold(address(i));
            if (region == null) {
                break;
            }
            regions.add(region);
        }
        perfMapSize = program.perfMap == null ? 0 : program.perfMap.size();
    }

    @Override
    public long nanos() {
        return nanos;
    }

    @Override
    public int depth() {
        return chain.length;
    }

    @Override
    public Named named() {
        List<String> frames = new ArrayList<>(inKernel ? List.of(StackSamples.KERNEL) : List.of());
        boolean topUnnamed = false;
        for (int i = 0; i < regions.size(); i++) {
            Region region = regions.get(i);
            List<String> names = functionsAt(region, address(i));
            frames.addAll(names);
            String label = region.isGenerated() ? StackSamples.GENERATED : "[" + region.fileName() + "]";
            if (names.isEmpty() && (i == 0 || !frames.get(frames.size() - 1).equals(label))) {
                frames.add(label);
                topUnnamed |= i == 0;
            }
        }
        if (regions.size() < chain.length ? regions.isEmpty() : frames.isEmpty()) {
            frames.add(StackSamples.UNKNOWN);
        } else if (truncated && regions.size() == chain.length) {
            frames.add(StackSamples.TRUNCATED);
        }
        if (program.hides == Reason.INTERPRETER || !topUnnamed) {
            return new Named(
                    process, thread, frames, program.hides == Reason.INTERPRETER ? program.hides : null, process);
        }
        Region top = regions.get(0);
        return new Named(process, thread, frames, whyUnnamed(top), top.isGenerated() ? process : top.fileName());
    }

    private Reason whyUnnamed(Region region) {
        if (region.isGenerated()) {
            return requireNonNullElse(program.hides, Reason.NO_PERF_MAP);
        }
        CodeFile file = processes.file(region);
        return file != null ? file.whyUnnamed() : region.inode() == 0 ? Reason.NO_SYMBOLS : Reason.UNREADABLE_FILE;
    }

    private List<String> functionsAt(Region region, long address) {
        CodeFile file = processes.file(region);
        List<String> names = file == null ? List.of() : file.functionsAt(offset(region, address));
        String listed =
                names.isEmpty() && program.perfMap != null ? program.perfMap.functionAt(address, perfMapSize) : null;
        return listed == null ? names : List.of(listed);
    }

    private @Nullable Region hold(long address) {
        Region region = program.regions.at(address);
        if (region != null) {
            processes.hold(program, region);
        }
        return region;
    }

    /** A return address is just past its call, and may be in the next function or past an inlined one. */
    private long address(int position) {
        return chain[position] - (position == 0 ? 0 : 1);
    }

    private static long offset(Region region, long address) {
        return address - region.start() + region.offset();
    }
}
