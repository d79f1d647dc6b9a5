package dev.throttlelab.report.html;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.profile.SyntheticProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Made-up runs with profiles. */
final class ProfiledRuns {
    /** What would end a script, a string, a line or a table's column, or restyle a terminal. */
    static final String ODD = "=</script><!--<blink>operator<'\\\"|`\n\u2028\u001b[31m{0}.$1";

    private ProfiledRuns() {}

    /** Three trials of a cell, in which the bursts of one function cause the freezes, and another may be added to each request. */
    static List<SyntheticTrial> trials(String cell, String sweep, String added) {
        SyntheticProfile service = new SyntheticProfile(20)
                .quotaMs(50)
                .requests(
                        50,
                        5,
                        random -> "shop;net/http.serve;main.handle;"
                                + (!added.isEmpty() && random.nextInt(8) == 0
                                        ? added + ";crypto/sha256.block"
                                        : "main.step" + random.nextInt(3) + ";main.part" + random.nextInt(9)))
                .every(2030, 70, "shop;main.main.func1;" + sweep + ";runtime.mapiternext");
        return IntStream.range(0, 3)
                .mapToObj(i -> SyntheticTrial.of(cell)
                        .repetition(i)
                        .ok(980, 10)
                        .ok(20, 150)
                        .throttled(0.1, 0.75)
                        .cpuPerRequestMs(added.isEmpty() ? 5 : 5.6)
                        .profile(service.build(cell.hashCode() + i)))
                .toList();
    }

    /** Two versions, of which the new one adds a function. */
    static SyntheticRun versions(String sweep, String added) {
        List<SyntheticTrial> all = new ArrayList<>(trials("cpus=0.5,image=old", sweep, ""));
        all.addAll(trials("cpus=0.5,image=new", sweep, added));
        return SyntheticRun.of(all).baseline("target.image", "old");
    }
}
