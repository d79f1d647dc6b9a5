package dev.throttlelab.plan;

/** Text from a place in a plan that may hold secrets. Only {@code shown}, with its placeholders, is stored or printed. */
public record SecretText(String shown, String value) {
    public static SecretText plain(String text) {
        return new SecretText(text, text);
    }

    @Override
    public String toString() {
        return shown;
    }
}
