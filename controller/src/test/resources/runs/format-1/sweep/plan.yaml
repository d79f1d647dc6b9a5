name: sweep
target: {burn: 60ms, threads: 2}
limits: {cpus: [0.25, 1]}
load:
  rate: 3
  duration: 3s
  warmup: 0s
  requests: [{name: home, path: /}, {name: other, path: /other}]
repetitions: 2
goals: [p99 < 200ms]
