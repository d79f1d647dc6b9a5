# A service that needs 0.3 CPUs on average, under limits of 0.5 and 1.
# Look for: evenly spaced requests never reach the quota, so they hide the throttling. The same rate at random
# times is throttled in about a third of the periods at 0.5 CPUs, and has many times the p99.
name: throttling
target:
  burn: 30ms
  threads: 4
limits:
  cpus: [0.5, 1]
load:
  rate: 10
  arrivals: [constant, poisson]
  duration: 20s
  warmup: 3s
repetitions: 1
