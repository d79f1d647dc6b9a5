# Needs a busy process on CPU 0.
target: {burn: 10ms, threads: 1}
limits: {cpus: 1.5, cpuset: 0}
load: {rate: 25, arrivals: poisson, warmup: 1s, duration: 6s}
repetitions: 1
