# What does a CPU limit do to a service that costs this much CPU a request?
# For your own service, start from: throttlelab init IMAGE, COMMAND or FILE
name: starter
target:
  burn: 10ms    # CPU time a request
  threads: 4
limits:
  cpus: [0.5, 1]    # a list is an axis: each value is measured
