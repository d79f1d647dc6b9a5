# One CPU, given two ways. Under the quota, requests that arrive together run side by side and may then be frozen;
# on one core they share it and are never frozen. Look at p90 and p99, and at the throttled periods.
name: quota-or-cpuset
target:
  burn: 30ms
  threads: 4
limits:
  - {cpus: 1}
  - {cpuset: 0}
load:
  rate: 15
  duration: 40s
  warmup: 3s
repetitions: 1
