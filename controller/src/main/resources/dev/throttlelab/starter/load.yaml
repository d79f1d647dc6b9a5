load:
  rate: 20    # requests a second, at random times
  warmup: auto    # faster than the rate, until CPU per request has settled
  duration: 30s
  path: /
  # In place of path, a login and a mix of requests:
  # setup:
  #   - {method: POST, path: /login, body: '{"user": "demo"}', capture: {token: /token}}
  # values:
  #   id: 1..100000
  # requests:
  #   - {name: item, path: '/items/{{id}}', weight: 9, headers: {Authorization: 'Bearer {{token}}'}}
  #   - {name: home, path: /}
repetitions: 3
# goals: [p99 < 100ms, errors < 1%]
# To find the smallest limit that meets the goals, remove limits.cpus and repetitions, and add:
# search: {for: cpus}
