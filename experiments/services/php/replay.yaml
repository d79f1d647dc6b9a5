# Replays a minute of spiky traffic from the shop's own access log.
# Look for: a limit well above the mean use still freezes the service in every spike.
name: php-replay
target:
  command: ./start
  env: {MAX_CHILDREN: 4}
  ready: /health
limits:
  cpus: [0.3, 0.6, 1.2]
load:
  replay: access.log.gz
repetitions: 2
goals: [p99 < 100ms]
