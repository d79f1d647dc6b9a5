package dev.throttlelab.plan;

/** Text from a place in a plan that may hold secrets. Only {@code shown}, with its placeholders, is stored or printed. */
public record Text(String shown, String value) {
    public static Text plain(String text) {
        return new Text(text, text);
    }

    @Override
    public String toString() {
        return shown;
    }
}
