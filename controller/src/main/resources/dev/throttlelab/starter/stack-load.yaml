load:
  path: /    # a placeholder: set the requests and the rate of your own traffic
  rate: 30
  duration: 100s    # 6,000 requests in all; an interval for p99 needs 5,000
  warmup: auto
  max_warmup: 1m
repetitions: 2
# To find the smallest limits that meet a goal, remove repetitions, and add:
# goals: [p99 < 100ms]
# search: {services: all}
