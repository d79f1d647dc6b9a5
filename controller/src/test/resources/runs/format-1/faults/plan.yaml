name: faults
target:
  command: node server.js
  env:
    HOST: 127.0.0.1
    NODE_OPTIONS: [--no-warnings, --no-such-option] # With the second, node exits at once.
  ready: /health
limits: {cpus: 0.05}
load:
  rate: 60
  warmup: 0s
  duration: 2s
  timeout: 500ms
  connections: [1, 64]
  path: /search?q=a
repetitions: 1
