# Every thread does the same work. Look for a time that stays flat up to one thread a core and then grows in
# proportion, and for involuntary switches that appear at the same point.
name: fixed-work
lab:
  kind: fixed-work
  threads: [1, 1x, 2x, 4x]
repetitions: 3
