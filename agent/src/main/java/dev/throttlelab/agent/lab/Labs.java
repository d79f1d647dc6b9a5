package dev.throttlelab.agent.lab;

import java.util.List;
import java.util.Optional;

/** The register of labs. */
public final class Labs {
    private Labs() {}

    public static List<Lab> all() {
        return List.of(
                new CpuInfo(),
                new Spin(),
                new FixedWork(),
                new PingPong(),
                new NiceRace(),
                new ThreadNice(),
                new Writes(),
                new Costs());
    }

    public static Optional<Lab> named(String kind) {
        return all().stream().filter(lab -> lab.kind().equals(kind)).findFirst();
    }
}
