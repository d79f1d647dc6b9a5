name: paired
target: {burn: [10ms, 20ms], threads: 2}
limits: {cpus: 0.5}
load: {rate: 15, duration: 3s, warmup: 1s}
repetitions: 3
baseline: {target.burn: 10ms}
