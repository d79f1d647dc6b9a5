package dev.throttlelab.api.cgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Collection;
import java.util.Collections;
import java.util.NavigableSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** CPU numbers, written as the kernel writes them: {@code 0-3,8}. */
public record CpuSet(NavigableSet<Integer> cpus) {
    private static final Pattern PART = Pattern.compile("([0-9]{1,4})(?:-([0-9]{1,4}))?");

    public CpuSet {
        cpus = Collections.unmodifiableNavigableSet(new TreeSet<>(cpus));
    }

    public static CpuSet of(Collection<Integer> cpus) {
        return new CpuSet(new TreeSet<>(cpus));
    }

    public static CpuSet union(Collection<CpuSet> sets) {
        return of(sets.stream().flatMap(set -> set.cpus.stream()).toList());
    }

    /** Reads a list; numbers are always decimal. Throws {@link IllegalArgumentException} for anything else. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static CpuSet parse(String text) {
        NavigableSet<Integer> cpus = new TreeSet<>();
        for (String part : text.isBlank() ? new String[0] : text.split(",", -1)) {
            Matcher range = PART.matcher(part.strip());
            if (!range.matches()) {
                throw new IllegalArgumentException("'" + text.strip() + "' is not a list of CPUs such as 0-1 or 0,2");
            }
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (last < first) {
                throw new IllegalArgumentException("the range " + part.strip() + " runs backwards");
            }
            IntStream.rangeClosed(first, last).forEach(cpus::add);
        }
        return new CpuSet(cpus);
    }

    public int size() {
        return cpus.size();
    }

    public boolean containsAll(CpuSet other) {
        return cpus.containsAll(other.cpus);
    }

    public CpuSet minus(CpuSet other) {
        return of(cpus.stream().filter(cpu -> !other.cpus.contains(cpu)).toList());
    }

    @JsonValue
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",");
        for (int first : cpus) {
            if (!cpus.contains(first - 1)) {
                int last = first;
                while (cpus.contains(last + 1)) {
                    last++;
                }
                text.add(last == first ? Integer.toString(first) : first + "-" + last);
            }
        }
        return text.toString();
    }
}
