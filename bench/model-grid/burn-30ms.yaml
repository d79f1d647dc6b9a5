# Four cells of the grid that `bench/model grid` sets beside the model.
name: grid-30ms
target: {burn: 30ms, threads: 4}
limits:
  - {cpus: 0.25}
  - {cpus: 0.5}
  - {cpus: 0.25, period: 20ms}
  - {cpus: 0.3, cpuset: 0, burst: 30ms}
load: {rate: 5, duration: 15s, warmup: 1s, seed: 5}
repetitions: 1
