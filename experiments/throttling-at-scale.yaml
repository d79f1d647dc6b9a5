# The throttling exercise as a sweep for a cluster: 36 cells and 180 trials, about 4 hours one at a time.
#   throttlelab run experiments/throttling-at-scale.yaml --runtime kubernetes --agent-image IMAGE --parallel 20
# Look at where p99 turns upward as the limit falls towards the demand (0.15, 0.3 and 0.45 CPUs at these rates), and at
# how much later evenly spaced arrivals show it than random ones.
name: throttling-at-scale
target:
  burn: 30ms
  threads: 4
limits:
  cpus: [0.5, 0.6, 0.75, 1, 1.5, none]
load:
  rate: [5, 10, 15]
  arrivals: [constant, poisson]
  duration: 60s
  warmup: 5s
repetitions: 5
