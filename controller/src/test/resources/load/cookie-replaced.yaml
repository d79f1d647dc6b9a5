repetitions: 1
load:
  warmup: 0s
  rate: 10
  duration: 2s
  setup: [{method: POST, path: /signin, expect: [302], capture: {jar: Set-Cookie}}]
  requests: [{path: /me, headers: {Cookie: '{{jar}}'}}]
