# The same half CPU with a shorter period, a longer one, and a burst. Look at p99 and frozen time: what helps is a
# budget large enough for a cluster of requests. Burst needs Linux 5.14 and --runtime local.
name: period-and-burst
target:
  burn: 30ms
  threads: 4
limits:
  - {cpus: 0.5, period: 100ms}
  - {cpus: 0.5, period: 20ms}
  - {cpus: 0.5, period: 500ms}
  - {cpus: 0.5, period: 100ms, burst: 50ms}
load:
  rate: 10
  duration: 18s
  warmup: 2s
repetitions: 1
