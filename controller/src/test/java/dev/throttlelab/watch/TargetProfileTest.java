package dev.throttlelab.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.diagnostic.Diagnostic;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TargetProfileTest {
    @Test
    void aLongWatchKeepsTheMostFrozenPiecesOfItsLargestTargetAndAllOfASmallOne() {
        TargetProfile small = new TargetProfile();
        TargetProfile large = new TargetProfile();
        small.add(piece(100, 1, List.of()));
        int half = TargetProfile.MAX_SAMPLES / 2;
        large.add(piece(half, 10, List.of()));
        large.add(piece(half, 20, List.of(new StackSamples.Gap(StackSamples.Reason.NO_SYMBOLS, "nginx", half / 2))));

        TargetProfile.bound(List.of(small, large));

        assertThat(small.attachments()).hasSize(2);
        assertThat(large.attachments()).hasSize(2);
        assertThat(Diagnostic.messages(large.warnings("web")))
                .containsExactly(
                        "the profile of web lacks names for 50% of its CPU time, since nginx was stripped of its symbols");
    }

    @Test
    void aLargeFleetLosesItsLeastFrozenTargets() {
        List<TargetProfile> fleet = Stream.generate(TargetProfile::new)
                .limit(TargetProfile.MAX_PIECES + 1)
                .toList();
        for (int i = 0; i < fleet.size(); i++) {
            fleet.get(i).add(piece(1, i == 7 ? 1 : 2, List.of()));
        }

        TargetProfile.bound(fleet);

        assertThat(fleet).filteredOn(each -> each.attachments().isEmpty()).containsExactly(fleet.get(7));
    }

    private static TargetProfile.Piece piece(int samples, long frozenNanos, List<StackSamples.Gap> gaps) {
        return new TargetProfile.Piece(
                new StackSamples(
                        1000,
                        List.of("main"),
                        List.of(new StackSamples.Stack("p", "t", new int[] {0})),
                        new long[samples],
                        new int[samples],
                        0,
                        gaps),
                List.of(new TimeSpan(0, frozenNanos)));
    }
}
