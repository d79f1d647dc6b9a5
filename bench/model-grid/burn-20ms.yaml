# Four cells of the grid that `bench/model grid` sets beside the model.
name: grid-20ms
target: {burn: 20ms, threads: 4}
limits:
  - {cpus: 1.5}
  - {cpus: 0.75}
  - {cpus: 0.75, cpuset: 0}
  - {cpus: 0.6, period: 20ms, burst: 10ms}
load: {rate: 23, duration: 15s, warmup: 1s, seed: 4}
repetitions: 1
