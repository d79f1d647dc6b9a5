package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import org.junit.jupiter.api.Test;

class ProfileKeyTest {
    private static final String LOAD = "load: {rate: 10}\n";
    private static final String BUILT_IN = "target: {burn: 1ms}\n" + LOAD;

    @Test
    void aPlanWithoutItHasTheSettingsThatReleasedRunsStored() {
        Cell cell = InlinePlans.read(BUILT_IN).cells().get(0);
        assertThat(cell.isProfiled()).isFalse();
        assertThat(cell.settings()).doesNotContainKey("profile");
    }

    @Test
    void itCanBeTheAxisOfAGate() {
        Plan plan = InlinePlans.read(BUILT_IN + "profile: [false, true]\nbaseline: {profile: false}\ngate: true\n");
        assertThat(plan.cells()).extracting(Cell::id).containsExactly("profile=false", "profile=true");
        assertThat(plan.cells()).extracting(Cell::isProfiled).containsExactly(false, true);
    }

    @Test
    void whatHasNoProcessesOfTheUsersIsRefused() {
        assertThatThrownBy(() -> InlinePlans.read("lab: {kind: spin}\nprofile: true\n"))
                .hasMessageContaining("profile does not apply to");
        assertThatThrownBy(() -> InlinePlans.read("target: {url: 'http://localhost:1'}\nprofile: true\n" + LOAD))
                .hasMessageContaining("add target.container or target.cgroup");
    }
}
