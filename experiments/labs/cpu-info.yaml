# How many processors does a JVM see? Look for 1 on a single core and under any quota up to one CPU, and for the
# collector changing with the count. Add --set lab.processors=4 to override it.
name: cpu-info
lab:
  kind: cpu-info
limits:
  - {cpuset: 0}
  - {cpus: 0.5}
  - {cpus: 1.2}
  - {cpus: 2}
repetitions: 1
