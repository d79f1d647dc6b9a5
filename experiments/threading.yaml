# Three ways to give a request a thread, under one quota. Look at CPU and context switches a request, and at what
# the extra CPU of a new thread does to p99. On Java 21 or later, add virtual to `threading`.
name: threading
target:
  burn: 1ms
  threads: 4
  threading: [pool, per-request, event-loop]
limits:
  cpus: 0.5
load:
  rate: 250
  duration: 15s
  warmup: 10s
repetitions: 1
