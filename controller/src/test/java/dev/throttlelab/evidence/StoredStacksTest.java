package dev.throttlelab.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.StackSamples.Stack;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredStacksTest {
    @Test
    void noNameCanBreakAFoldedLineAndTheSamplesKeepItAsItWas() throws IOException {
        List<String> frames = List.of("operator new(int; long)", "two\nlines\r", "handler 42", "");
        StackSamples samples = new StackSamples(
                2_000_000,
                frames,
                List.of(new Stack("#a;b", "C2 Compiler", new int[] {0, 1, 2}), new Stack("p", "t", new int[] {3})),
                new long[] {1, 2, 3},
                new int[] {0, 1, 0},
                0,
                List.of());
        Map<String, byte[]> files = StoredStacks.files("s", 0, samples);
        assertThat(folded(files))
                .containsExactly(
                        "_a:b;C2 Compiler;operator new(int: long);two_lines_;handler_42 4000", "p;t;[unknown] 2000");
        assertThat(StoredStacks.read("s", 0, files).orElseThrow().frames()).isEqualTo(frames);
    }

    @Test
    void samplesThatDoNotFitAreThinnedAndStillStandForAllTheCpuTime() throws IOException {
        int count = 2000;
        Random random = new Random(1);
        List<String> frames = Stream.generate(() -> {
                    byte[] name = new byte[1200];
                    random.nextBytes(name);
                    return HexFormat.of().formatHex(name);
                })
                .limit(count)
                .toList();
        Map<String, byte[]> files = StoredStacks.files(
                "s",
                0,
                new StackSamples(
                        1_000_000,
                        frames,
                        IntStream.range(0, count)
                                .mapToObj(i -> new Stack("p", "t", new int[] {i}))
                                .toList(),
                        LongStream.range(0, count).toArray(),
                        IntStream.range(0, count).toArray(),
                        0,
                        List.of()));

        assertThat(files.values().stream().mapToInt(file -> file.length).sum()).isLessThan(StoredStacks.MAX_BYTES);
        StackSamples kept = StoredStacks.read("s", 0, files).orElseThrow();
        assertThat(kept.timesMicros()).hasSize(count / 2);
        for (int i = 0; i < count / 2; i++) {
            int frame = kept.stacks().get(kept.stackOfSample()[i]).frames()[0];
            assertThat(kept.frames().get(frame)).isEqualTo(frames.get((int) kept.timesMicros()[i]));
        }
        assertThat(folded(files)).hasSize(count / 2).allMatch(line -> line.endsWith(" 2000"));
    }

    private static List<String> folded(Map<String, byte[]> files) throws IOException {
        return new String(
                        JsonLines.open(requireNonNull(files.get("stacks.s.1.folded.gz")))
                                .readAllBytes(),
                        UTF_8)
                .lines()
                .toList();
    }
}
