repetitions: 1
load:
  warmup: 0s
  rate: 10
  duration: 2s
  requests: [{method: POST, path: /form, headers: {Content-Type: application/x-www-form-urlencoded}, body: {grant_type: password, user: demo}}]
