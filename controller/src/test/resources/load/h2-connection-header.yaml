repetitions: 1
load:
  warmup: 0s
  rate: 10
  duration: 2s
  http: 2
  requests: [{path: /copied, headers: {Connection: keep-alive}}, {path: /plain}]
