# Debian's etcd, unmodified, through its own gRPC API. Keys and values are bytes, which JSON has in base64.
# Look for: how much less CPU the same requests need than through the HTTP gateway of plan.yaml.
name: etcd-grpc
target:
  command: ./start
  env: {GOMAXPROCS: 2}
  ready: grpc
limits:
  cpus: [0.15, 0.25, 1, none]
load:
  rate: 100
  arrivals: poisson
  warmup: 10s
  duration: 30s
  # etcd 3.4 has no reflection. `../build etcd` makes this file.
  proto: ../../../.services/etcd/etcd.protoset
  values:
    key: 1000..9999
    first: 1000..8999
  requests:
    - name: get
      grpc: etcdserverpb.KV/Range
      body: {key: '{{key}}'}
      check: {json: {/kvs/0/key: '{{key}}'}}
      weight: 15
    - name: put
      grpc: etcdserverpb.KV/Put
      body: {key: '{{key}}', value: dGhlIHZhbHVlIG9mIGEga2V5IHRoYXQgd2FzIHdyaXR0ZW4gdW5kZXIgbG9hZCAg}
      weight: 4
    - {name: list, grpc: etcdserverpb.KV/Range, body: {key: '{{first}}', range_end: AA==, limit: 1000}, weight: 1}
