# A plan to run every night and compare with the night before: see docs/nightly.md. Put your own image in place of the
# burn. Look at CPU a request first, since it moves with the code and is far steadier than p99. To see a regression,
# run it again with --set target.burn=7.2ms --baseline latest.
name: nightly
target:
  burn: 6ms
limits:
  cpus: [0.5, 1]
load:
  rate: 50
  duration: 35s       # with 3 trials, over the 5,000 requests that an interval for p99 needs
  warmup: 3s
repetitions: 3
goals: [errors < 1%]
