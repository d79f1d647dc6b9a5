# What CPU limit keeps p99 under 50 ms? The load uses 0.4 CPUs on average, so look at how far above that the answer
# lies, at the nearest miss, and at what the model expects of a burst allowance. Takes about five minutes.
name: capacity
target:
  burn: 5ms
  threads: 4
load:
  rate: 80
  duration: 15s
  warmup: 5s
goals: [p99 < 50ms]
search:
  for: cpus
