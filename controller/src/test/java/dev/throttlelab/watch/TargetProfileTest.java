package dev.throttlelab.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.store.result.Profile;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TargetProfileTest {
    @Test
    void aBusyTargetIsThinnedAndKeepsEveryPieceAndASmallOneKeepsAll() {
        TargetProfile small = new TargetProfile();
        TargetProfile large = new TargetProfile();
        small.add(piece("main", 100, 1, List.of()));
        int all = TargetProfile.MAX_SAMPLES;
        large.add(piece(
                "main", all, 20, List.of(new StackSamples.Gap(StackSamples.Reason.NO_SYMBOLS, "nginx", all / 2))));

        TargetProfile.bound(List.of(small, large));

        assertThat(functions(small)).hasSize(100);
        assertThat(functions(large)).hasSize(all / 2);
        assertThat(Diagnostic.messages(large.warnings("web")))
                .containsExactly(
                        "the profile of web lacks names for 50% of its CPU time, since nginx was stripped of its symbols");
    }

    @Test
    void aLongWatchKeepsTheSharesOfItsFrozenMinutesAndOfItsFirstHours() {
        TargetProfile target = new TargetProfile();
        for (int minute = 0; minute < 1000; minute++) {
            boolean frozen = minute % 10 == 0;
            target.add(piece(frozen ? "job" : minute < 500 ? "early" : "late", 3000, frozen ? 1000 : 0, List.of()));
            TargetProfile.bound(List.of(target));
        }

        List<String> sampled = functions(target);
        assertThat(sampled).hasSizeBetween(TargetProfile.MAX_SAMPLES / 4, TargetProfile.MAX_SAMPLES);
        assertThat(Collections.frequency(sampled, "job") / (double) sampled.size())
                .isBetween(0.05, 0.15);
        assertThat(Collections.frequency(sampled, "early") / (double) sampled.size())
                .isBetween(0.35, 0.55);
    }

    @Test
    void aLargeFleetLosesItsLeastFrozenTargets() {
        List<TargetProfile> fleet = Stream.generate(TargetProfile::new)
                .limit(TargetProfile.MAX_PIECES + 1)
                .toList();
        for (int i = 0; i < fleet.size(); i++) {
            fleet.get(i).add(piece("main", 1, i == 7 ? 1 : 2, List.of()));
        }

        TargetProfile.bound(fleet);

        assertThat(fleet).filteredOn(each -> each.attachments().isEmpty()).containsExactly(fleet.get(7));
    }

    /** The function of each sample. */
    private static List<String> functions(TargetProfile target) {
        Profile.Unpacked all = target.profile(100_000_000).unpack();
        return IntStream.of(all.samples())
                .mapToObj(stack -> all.stacks().get(stack).get(2))
                .toList();
    }

    private static TargetProfile.Piece piece(
            String function, int samples, long frozenNanos, List<StackSamples.Gap> gaps) {
        return new TargetProfile.Piece(
                new StackSamples(
                        1000,
                        List.of(function),
                        List.of(new StackSamples.Stack("p", "t", new int[] {0})),
                        new long[samples],
                        new int[samples],
                        0,
                        gaps),
                List.of(new TimeSpan(0, frozenNanos)));
    }
}
