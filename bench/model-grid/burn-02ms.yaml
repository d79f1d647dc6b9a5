# Four cells of the grid that `bench/model grid` sets beside the model.
name: grid-2ms
target: {burn: 2ms, threads: 4}
limits:
  - {cpus: 0.5}
  - {cpus: 1}
  - {cpus: 0.5, period: 20ms}
  - {cpus: 0.6, cpuset: 0}
load: {rate: 150, duration: 15s, warmup: 1s, seed: 1}
repetitions: 1
