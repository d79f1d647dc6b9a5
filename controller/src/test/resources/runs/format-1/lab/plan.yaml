name: lab
lab: {kind: spin, threads: 2, duration: 1s}
limits: {cpus: 0.5}
repetitions: 1
