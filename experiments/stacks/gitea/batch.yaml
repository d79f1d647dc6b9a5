# Adds a job that compresses files without end, as a backup would. It is always throttled, and no request waits for it.
services:
  backup:
    image: throttlelab-gitea-app
    command: [sh, -c, 'while tar -cz /usr >/dev/null 2>&1; do :; done']
    stop_signal: SIGKILL
    cpus: 0.1
