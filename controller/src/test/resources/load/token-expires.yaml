repetitions: 1
load:
  warmup: 0s
  rate: 20
  duration: 2s
  setup: [{method: POST, path: /token, capture: {t: /token}}]
  requests: [{path: /guarded, headers: {Authorization: 'Bearer {{t}}'}}]
