package dev.throttlelab.testing;

/** Images made of programs that are installed here, with the libraries that they load and nothing else: no shell. */
public final class PackagedImage {
    private PackagedImage() {}

    /** Imports the image unless it exists, and returns its name. The program is its entry point. */
    public static String of(String program, int port) {
        String name = "throttlelab-test-" + program;
        Shell.sh("""
                docker image inspect "$1" &>/dev/null && exit
                program=$(PATH=$PATH:/usr/sbin command -v "$2")
                {
                  echo "$program"
                  ldd "$program" | grep -o '/[^ ]*'
                  ls -d /etc/passwd /etc/group /usr/share/nodejs/{acorn,acorn-walk,cjs-module-lexer,undici,minimatch} 2>/dev/null || true
                } | tar chP --transform 's,^/,,' -T - |
                  docker import -c "ENTRYPOINT [\\"$program\\"]" -c "EXPOSE $3" - "$1"
                """, name, program, port);
        return name;
    }
}
