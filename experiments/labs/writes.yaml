# 100,000 log lines of 24 bytes. Look for 100,000 write calls against 37 with a buffer and 98 with writev, and for
# the system time that goes with them.
name: writes
lab:
  kind: writes
  mode: [unbuffered, buffered, writev]
repetitions: 3
