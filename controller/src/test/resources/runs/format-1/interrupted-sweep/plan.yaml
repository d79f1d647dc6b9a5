name: interrupted-sweep
target: {burn: 40ms, threads: 2}
limits: {cpus: [0.25, 1]}
load: {rate: 4, duration: 3s, warmup: 1s}
repetitions: 2
goals: [errors < 1%]
