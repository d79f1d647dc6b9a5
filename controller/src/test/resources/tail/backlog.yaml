# The target is seldom frozen, but each freeze leaves a backlog.
target: {burn: 10ms, threads: 1}
limits: {cpus: 0.8}
load: {rate: 72, arrivals: poisson, warmup: 1s, duration: 15s}
repetitions: 1
