package dev.throttlelab.run.trial;

/** The phases of a trial, in order. */
public enum TrialPhase {
    STARTING("starting"),
    WARMING_UP("warming up"),
    MEASURING("measuring"),
    REMOVING("cleaning up");

    private final String label;

    TrialPhase(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
