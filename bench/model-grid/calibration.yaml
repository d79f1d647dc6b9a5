# Outside the grid: it measures what a request costs beyond its burn, and nothing else is taken from it.
name: grid-calibration
target: {burn: 8ms, threads: 4}
limits: {cpus: 0.8}
load: {rate: 50, duration: 20s, warmup: 1s, seed: 7}
repetitions: 1
