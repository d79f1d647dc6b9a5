package dev.throttlelab.agent.profile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfSectionHeader;
import net.fornwall.jelf.ElfSegment;
import net.fornwall.jelf.ElfSymbol;
import net.fornwall.jelf.ElfSymbolTableSection;
import org.jspecify.annotations.Nullable;

/** The layout and the symbols of a 64-bit program or library. A damaged file gives an unchecked exception. */
final class ElfProgram {
    private static final long MAX_SYMBOLS = 1_000_000;
    private static final long SYMBOL_BYTES = 24;
    private static final int MAX_ALIASES = 8;
    private static final Comparator<Symbol> BY_PLACE =
            Comparator.comparingLong(Symbol::start).thenComparingLong(Symbol::end);

    /** Read here, since jelf shows a section's header only after it has allocated whatever size the header claims. */
    record Section(String name, long type, long address, long offset, long size, long link, long entrySize) {}

    private record Symbol(long start, long end, long nameOffset) {}

    private final FileBytes bytes;
    private final List<ElfSegment> segments;
    private final List<Section> sections = new ArrayList<>();
    private @Nullable List<Symbol> symbols;

    ElfProgram(FileBytes bytes) {
        this.bytes = bytes;
        ElfFile elf = parse();
        if (elf.is32Bits()) {
            throw new IllegalArgumentException("a 32-bit program");
        }
        segments = IntStream.range(0, Math.min(elf.e_phnum, 64))
                .mapToObj(elf::getProgramHeader)
                .filter(segment -> segment.p_type == ElfSegment.PT_LOAD)
                .toList();
        long names = bytes.u64(header(elf, elf.e_shstrndx) + 24);
        for (int i = 0; i < Math.min(elf.e_shnum, 256); i++) {
            long at = header(elf, i);
            sections.add(new Section(
                    bytes.text(names + bytes.u32(at)),
                    bytes.u32(at + 4),
                    bytes.u64(at + 16),
                    bytes.u64(at + 24),
                    bytes.u64(at + 32),
                    bytes.u32(at + 40),
                    bytes.u64(at + 56)));
        }
    }

    Optional<Section> section(String name) {
        return sections.stream().filter(section -> section.name().equals(name)).findFirst();
    }

    /** The address that the linker gave to a place in the file's code; -1 if it is not code. */
    long addressOf(long offset) {
        for (ElfSegment segment : segments) {
            if (segment.isExecutable() && offset >= segment.p_offset && offset < segment.p_offset + segment.p_filesz) {
                return offset - segment.p_offset + segment.p_vaddr;
            }
        }
        return -1;
    }

    /** The place in the file of an address that the linker gave; -1 if there is none. */
    long offsetOf(long address) {
        for (ElfSegment segment : segments) {
            if (address >= segment.p_vaddr && address < segment.p_vaddr + segment.p_filesz) {
                return address - segment.p_vaddr + segment.p_offset;
            }
        }
        return -1;
    }

    /** The function whose own bytes hold the address; of aliases, the shortest. The first call reads every symbol. */
    @Nullable
    String functionAt(long address) {
        if (symbols == null) {
            symbols = readSymbols();
        }
        // No symbol ends at the largest address, so the search gives the position after those that start at or below
        // this one.
        int after = -1 - Collections.binarySearch(symbols, new Symbol(address, Long.MAX_VALUE, 0), BY_PLACE);
        return symbols.subList(Math.max(0, after - MAX_ALIASES), Math.max(0, after)).stream()
                .filter(symbol -> address < symbol.end())
                .map(symbol -> NativeNames.plain(bytes.text(symbol.nameOffset())))
                .min(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                .orElse(null);
    }

    private List<Symbol> readSymbols() {
        Optional<Section> found = section(".symtab").or(() -> section(".dynsym"));
        if (found.isEmpty()) {
            return List.of();
        }
        Section table = found.get();
        if ((table.type() != ElfSectionHeader.SHT_SYMTAB && table.type() != ElfSectionHeader.SHT_DYNSYM)
                || table.entrySize() != SYMBOL_BYTES
                || Long.compareUnsigned(table.size(), MAX_SYMBOLS * SYMBOL_BYTES) > 0) {
            throw new IllegalArgumentException("a symbol table that is damaged or too large");
        }
        long names = sections.get((int) table.link()).offset();
        return Arrays.stream(((ElfSymbolTableSection) parse().getSection(sections.indexOf(table))).symbols)
                .filter(symbol -> symbol.st_shndx != 0 && symbol.st_size > 0 && symbol.getType() == ElfSymbol.STT_FUNC)
                .map(symbol -> new Symbol(symbol.st_value, symbol.st_value + symbol.st_size, names + symbol.st_name))
                .sorted(BY_PLACE)
                .toList();
    }

    /** The result is never kept, since it holds on to every section that it has read. */
    private ElfFile parse() {
        bytes.seek(0);
        return ElfFile.from(bytes);
    }

    private static long header(ElfFile elf, int section) {
        return elf.e_shoff + (long) section * elf.e_shentsize;
    }
}
