package dev.throttlelab.starter.recording;

/** Builds a {@code multipart/form-data} body from parts that are text. */
final class Multipart {
    private static final String BOUNDARY = "------------------------throttlelab";
    static final String CONTENT_TYPE = "multipart/form-data; boundary=" + BOUNDARY;

    private final StringBuilder parts = new StringBuilder();

    /** The file's name and the type may be empty. */
    void add(String name, String fileName, String type, String content) {
        parts.append("--" + BOUNDARY + "\r\nContent-Disposition: form-data; name=" + quoted(name))
                .append(fileName.isEmpty() ? "" : "; filename=" + quoted(fileName))
                .append(type.isEmpty() ? "" : "\r\nContent-Type: " + type)
                .append("\r\n\r\n" + content + "\r\n");
    }

    boolean isEmpty() {
        return parts.isEmpty();
    }

    String body() {
        return parts + "--" + BOUNDARY + "--\r\n";
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "%22") + '"';
    }
}
