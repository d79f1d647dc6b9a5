package dev.throttlelab.agent.profile;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The table of functions that the runtime of Go 1.18 and later needs, and that stripping therefore leaves. Its layout is that
 * of {@code runtime/symtab.go}. Addresses are the linker's, and a damaged file gives an unchecked exception.
 */
final class GoTable {
    private static final long MAGIC_1_18 = 0xfffffff0L;
    private static final long MAGIC_1_20 = 0xfffffff1L;
    private static final long MAX_SEARCHED_BYTES = 64 << 20;
    private static final int MAX_STEPS = 20_000;
    private static final int MAX_INLINED = 32;
    private static final int PCDATA_INLINE_INDEX = 2;
    private static final int FUNCDATA_INLINE_TREE = 3;
    private static final int FLAGS_TOP_OR_SWITCHES_STACK = 3;
    private static final Pattern CLOSURE_NUMBER =
            Pattern.compile("(\\.func|\\.gowrap|\\.deferwrap|-range)\\d[.\\d]*(?<!\\.)");

    private final FileBytes bytes;
    private final boolean since120;
    private final int instructionBytes;
    private final long count;
    private final long names;
    private final long values;
    private final long functions;
    private final long text;

    /** Where in the file the functions' extra data starts; -1 if that is unknown, and with it what was inlined. */
    private final long functionData;

    private GoTable(FileBytes bytes, ElfProgram elf, long header, long headerAddress) {
        this.bytes = bytes;
        since120 = bytes.u32(header) == MAGIC_1_20;
        instructionBytes = bytes.u8(header + 6);
        count = bytes.u64(header + 8);
        names = header + bytes.u64(header + 32);
        values = header + bytes.u64(header + 56);
        functions = header + bytes.u64(header + 64);
        long module = module(elf, headerAddress, headerAddress + names - header);
        text = bytes.u64(module < 0 ? header + 24 : module + 176);
        functionData = module < 0 ? -1 : elf.offsetOf(bytes.u64(module + (since120 ? 320 : 304)));
    }

    static @Nullable GoTable of(FileBytes bytes, ElfProgram elf) {
        // The system's linker merges the table of a position-independent program into another section.
        Optional<ElfProgram.Section> found = elf.section(".gopclntab")
                .or(() -> elf.section(".data.rel.ro.gopclntab"))
                .or(() -> elf.section(".go.buildinfo").flatMap(go -> elf.section(".data.rel.ro")));
        for (long i = 0; found.isPresent() && i + 8 <= Math.min(found.get().size(), MAX_SEARCHED_BYTES); i += 8) {
            long at = found.get().offset() + i;
            long magic = bytes.u32(at);
            if ((magic == MAGIC_1_18 || magic == MAGIC_1_20) && (bytes.u32(at + 4) & 0xff00ffffL) == 0x08000000) {
                return new GoTable(bytes, elf, at, found.get().address() + i);
            }
        }
        return null;
    }

    /** The function at an address and those that it was inlined into, the innermost first; none outside Go's code. */
    List<String> functionsAt(long address) {
        long function = function(address);
        if (function < 0) {
            return List.of();
        }
        List<String> found = new ArrayList<>();
        long tables = function + (since120 ? 44 : 40);
        long pcTables = bytes.u32(function + 28);
        if (functionData >= 0 && pcTables > PCDATA_INLINE_INDEX && bytes.u8(tables - 1) > FUNCDATA_INLINE_TREE) {
            long tree = bytes.u32(tables + 4 * (pcTables + FUNCDATA_INLINE_TREE));
            long indexes = bytes.u32(tables + 4 * PCDATA_INLINE_INDEX);
            int index = (int) tree == -1 ? -1 : value(function, indexes, address);
            while (index >= 0 && found.size() < MAX_INLINED) {
                long call = functionData + tree + index * (since120 ? 16L : 20L);
                found.add(name(call + (since120 ? 4 : 12)));
                index = value(function, indexes, entry(function) + bytes.u32(call + (since120 ? 8 : 16)));
            }
        }
        found.add(name(function + 4));
        return found;
    }

    /**
     * Mends a call chain on x86-64. Frame pointers skip the caller of a function that has no frame, and lead nowhere from
     * assembly that borrows the register, as hashes do. So this follows frame sizes until it meets the chain.
     *
     * @param shift what the process's addresses exceed the linker's by
     */
    long[] mend(long[] chain, ByteBuffer stackTop, long shift) {
        List<Long> mended = new ArrayList<>(List.of(chain[0]));
        long address = chain[0] - shift;
        long at = 0;
        for (long function = function(address); instructionBytes == 1 && function >= 0; function = function(address)) {
            int frameBytes = value(function, bytes.u32(function + 16), address);
            at += frameBytes;
            if ((bytes.u8(function + (since120 ? 41 : 37)) & FLAGS_TOP_OR_SWITCHES_STACK) != 0
                    || frameBytes < 0
                    || at + 8 > stackTop.limit()) {
                break;
            }
            long caller = stackTop.getLong((int) at);
            if (chain.length > 1 && caller == chain[1]) {
                for (int i = 1; i < chain.length; i++) {
                    mended.add(chain[i]);
                }
                break;
            }
            mended.add(caller);
            address = caller - shift - 1;
            at += 8;
        }
        return mended.size() < chain.length
                ? chain
                : mended.stream().mapToLong(Long::longValue).toArray();
    }

    /** The runtime's {@code moduledata} starts with the addresses of the table and of its names. */
    private long module(ElfProgram elf, long headerAddress, long namesAddress) {
        Optional<ElfProgram.Section> data = elf.section(".go.module").or(() -> elf.section(".noptrdata"));
        for (long i = 0; data.isPresent() && i + 16 <= Math.min(data.get().size(), MAX_SEARCHED_BYTES); i += 8) {
            long at = data.get().offset() + i;
            if (bytes.u64(at) == headerAddress && bytes.u64(at + 8) == namesAddress) {
                return at;
            }
        }
        return -1;
    }

    /** Where in the file the record of the function at an address is; -1 if there is none. */
    private long function(long address) {
        long wanted = address - text;
        if (wanted < bytes.u32(functions) || wanted >= bytes.u32(functions + 8 * count)) {
            return -1;
        }
        long low = 0;
        long high = count;
        while (high - low > 1) {
            long middle = (low + high) >>> 1;
            if (bytes.u32(functions + 8 * middle) <= wanted) {
                low = middle;
            } else {
                high = middle;
            }
        }
        long function = functions + bytes.u32(functions + 8 * low + 4);
        // Frame sizes cover exactly a function's own code, and C code between two functions has none.
        return value(function, bytes.u32(function + 16), address) < 0 ? -1 : function;
    }

    private long entry(long function) {
        return text + bytes.u32(function);
    }

    private String name(long field) {
        return CLOSURE_NUMBER.matcher(bytes.text(names + bytes.u32(field))).replaceAll("$1");
    }

    /** A table is pairs of varints: a change of the value, and for how many instructions it then holds. It starts at -1. */
    private int value(long function, long table, long address) {
        bytes.seek(values + table);
        long end = entry(function);
        int value = -1;
        for (int step = 0; table != 0 && step < MAX_STEPS; step++) {
            int change = varint();
            if (change == 0 && step > 0) {
                break;
            }
            value += (change >>> 1) ^ -(change & 1);
            end += (long) varint() * instructionBytes;
            if (address < end) {
                return value;
            }
        }
        return -1;
    }

    private int varint() {
        int value = 0;
        int next = 0x80;
        for (int shift = 0; next >= 0x80 && shift < 32; shift += 7) {
            next = bytes.readUnsignedByte();
            value |= (next & 0x7f) << shift;
        }
        return value;
    }
}
