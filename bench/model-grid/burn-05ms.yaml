# Four cells of the grid that `bench/model grid` sets beside the model.
name: grid-5ms
target: {burn: 5ms, threads: 4}
limits:
  - {cpus: 0.25}
  - {cpus: 0.5}
  - {cpus: 0.35, burst: 20ms}
  - {cpus: 0.3, period: 20ms, cpuset: 0}
load: {rate: 35, duration: 15s, warmup: 1s, seed: 2}
repetitions: 1
