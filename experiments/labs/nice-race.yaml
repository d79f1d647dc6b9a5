# Two busy processes on one core, one of them niced. Look for shares of 50%, 25%, 10% and 3%: each step of nice
# divides a weight by 1.25.
name: nice-race
lab:
  kind: nice-race
  nice: [0, 5, 10, 15]
  duration: 3s
repetitions: 1
