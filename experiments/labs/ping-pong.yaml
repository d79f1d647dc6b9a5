# Two sides wake each other in turn. Look for two switches a round, for one core beating two, and for what a working
# set adds beyond the time of touching it. On Java 21 or later, add virtual to `between`.
name: ping-pong
lab:
  kind: ping-pong
  between: [threads, processes]
  working_set: [0, 1MiB]
  rounds: 20000
limits:
  cpuset: [0, 0-1]
repetitions: 1
