package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.trial.NamedImage;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A stack's cells may run different images on purpose. */
class StackImagesTest {
    private static SyntheticTrial cell(String id, String tag, String digest) {
        return SyntheticTrial.of(id)
                .setting("target.compose", "compose.yaml")
                .setting("target.variables.TAG", tag)
                .digest(digest)
                .ok(100, 20);
    }

    private static String report(String secondTag) {
        SyntheticRun run = SyntheticRun.of(cell("cpus=1", "old", "sha256:aa"), cell("cpus=2", secondTag, "sha256:bb"));
        return Format.TEXT.render(Report.unpredicted(run.build())).replaceAll("\\s+", " ");
    }

    @Test
    void onlyCellsWithTheSameFilesAndVariablesAreExpectedToRunOneImage() {
        assertThat(report("new")).doesNotContain("different images");
        assertThat(report("old")).contains("different images from the stack's files");
    }

    @Test
    void filesAndVariablesChooseAnImageAndLimitsDoNot() {
        NamedImage old = NamedImage.of(Map.of("target.compose", "old.yaml", "limits.cpus", "1"));

        assertThat(NamedImage.of(Map.of("target.compose", "old.yaml", "limits.cpus", "2")))
                .isEqualTo(old);
        assertThat(NamedImage.of(Map.of("target.compose", "new.yaml"))).isNotEqualTo(old);
    }
}
