package dev.throttlelab.run.trial;

/** How far a trial has come. */
public enum TrialPhase {
    STARTING("starting"),
    WARMING_UP("warming up"),
    MEASURING("measuring"),
    REMOVING("cleaning up");

    private final String words;

    TrialPhase(String words) {
        this.words = words;
    }

    @Override
    public String toString() {
        return words;
    }
}
