services:
  cache:
    image: ${COMPOSE_PROJECT_NAME}-cache
    build:
      context: .
      args: {BASE: '${REDIS_IMAGE}'}
    pull_policy: build
    container_name: ${COMPOSE_PROJECT_NAME}-store
    healthcheck: {test: [CMD, redis-server, --version], interval: 1s}
    cpu_quota: 20000
    cpu_period: 50000
    cpu_shares: 512
