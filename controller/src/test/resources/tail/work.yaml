target: {command: python3 service.py}
limits: {cpus: 1.5}
load:
  rate: 100
  warmup: 1s
  duration: 6s
  requests: [{name: cheap, path: /, weight: 97}, {name: slow, path: /work/100, weight: 3}]
repetitions: 1
