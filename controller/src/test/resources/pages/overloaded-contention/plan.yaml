name: overloaded
target: {burn: 20ms, threads: 2}
limits: [{request: 0.2, cpus: 0.7}, {request: 0.2, cpus: 0.35}, {request: 0.2, cpus: 0.65}]
contention: {threads: 1, request: 0.5}
load: {rate: 45, duration: 3s, warmup: 1s, timeout: 1s}
repetitions: 1
