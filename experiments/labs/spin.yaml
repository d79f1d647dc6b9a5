# Threads that never block, on one core and under half a CPU of quota. Look for equal work by thread, no voluntary
# switches, and total work that more threads do not raise. The quota gives 1.5 s of CPU in the 3 s.
name: spin
lab:
  kind: spin
  threads: [2, 4, 8]
  duration: 3s
limits:
  - {cpuset: 0}
  - {cpus: 0.5}
repetitions: 1
