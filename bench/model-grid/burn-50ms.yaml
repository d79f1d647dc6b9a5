# Four cells of the grid that `bench/model grid` sets beside the model.
name: grid-50ms
target: {burn: 50ms, threads: 4}
limits:
  - {cpus: 1}
  - {cpus: 1.5}
  - {cpus: 0.9, cpuset: 0}
  - {cpus: 1, period: 20ms, burst: 20ms}
load: {rate: 14, duration: 15s, warmup: 1s, seed: 6}
repetitions: 1
