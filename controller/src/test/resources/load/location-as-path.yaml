repetitions: 1
load:
  warmup: 0s
  rate: 10
  duration: 2s
  setup: [{method: POST, path: /orders, capture: {made: Location}}]
  path: '/{{made}}'
