# Debian's etcd, unmodified, through its HTTP gateway. Keys and values are in base64, as the gateway wants them.
# Look for: a put waits for the disk, which no CPU limit changes.
name: etcd
target:
  command: ./start
  env: {GOMAXPROCS: 2}
  ready: /health
limits:
  cpus: [0.35, 0.45, 1, none]
load:
  rate: 100
  arrivals: poisson
  warmup: 10s
  duration: 30s
  values:
    key: 1000..9999
    first: 1000..8999
  requests:
    - {name: get, method: POST, path: /v3/kv/range, body: {key: '{{key}}'}, weight: 15}
    - name: put
      method: POST
      path: /v3/kv/put
      body: {key: '{{key}}', value: dGhlIHZhbHVlIG9mIGEga2V5IHRoYXQgd2FzIHdyaXR0ZW4gdW5kZXIgbG9hZCAg}
      weight: 4
    - {name: list, method: POST, path: /v3/kv/range, body: {key: '{{first}}', range_end: AA==, limit: 1000}, weight: 1}
