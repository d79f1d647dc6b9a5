# What does a CPU limit do to this service's tail latency?
name: '<name>'
target:
  image: '<image>'
  port: <port>
  # ready: /health    # without it, the service is ready once its port accepts
  # env:
  #   DATABASE_URL: redis://cache:6379
  #   API_KEY: ${API_KEY}    # read from your environment, and never stored
  # services:    # started fresh for each trial, outside the quota
  #   cache: {image: redis:7, port: 6379}
