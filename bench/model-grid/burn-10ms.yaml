# Four cells of the grid that `bench/model grid` sets beside the model.
name: grid-10ms
target: {burn: 10ms, threads: 4}
limits:
  - {cpus: 1}
  - {cpus: 1.5}
  - {cpus: 1.25, period: 20ms}
  - {cpus: 1, burst: 100ms}
load: {rate: 80, duration: 15s, warmup: 1s, seed: 3}
repetitions: 1
