package dev.throttlelab.trial;

/** How far a trial has come. */
public enum Phase {
    STARTING("starting"),
    WARMING_UP("warming up"),
    MEASURING("measuring"),
    REMOVING("cleaning up");

    private final String words;

    Phase(String words) {
        this.words = words;
    }

    @Override
    public String toString() {
        return words;
    }
}
