# What CPU limit keeps p99 under 30 ms? The load uses under half a CPU on average, so look at how far above that the
# answer lies, at the nearest miss, and at what the model expects of a burst allowance. Takes about five minutes.
name: capacity
target:
  burn: 3ms
  threads: 4
load:
  rate: 140
  duration: 10s
  warmup: 5s
goals: [p99 < 30ms]
search:
  for: cpus
