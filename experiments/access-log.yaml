# No access log, a write for each request, and a buffered log. Look at system time and CPU a request. One write is
# microseconds, so the requests are cheap and many; even so, expect a difference near the noise.
name: access-log
target:
  burn: 10us
  threading: event-loop
  access_log: [none, unbuffered, buffered]
limits:
  cpus: 1
load:
  rate: 4000
  duration: 15s
  warmup: 10s
repetitions: 1
