# Should a service have a CPU limit at all? Four ways to ask for CPU, each on a quiet node and on one whose other tenants
# are always busy. Look at p99 on both, and at what each choice leaves the tenants.
# For your own case, replace the target and the load, and give the tenants the requests of the rest of your node.
name: limit-or-not
target:
  burn: 10ms
  threads: 4
limits:
  - {request: 0.5}
  - {request: 0.5, cpus: 0.5}
  - {request: 0.5, cpus: 1}
  - {cpuset: 0, exclusive: true}
contention: [none, {request: 1.5}]
load:
  rate: 30
  duration: 20s
  warmup: 2s
repetitions: 1
