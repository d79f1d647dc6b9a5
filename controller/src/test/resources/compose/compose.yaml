# Everything by which a second copy of a project could collide with the first, or write to its data.
include: [more/cache.yaml]

services:
  web:
    image: ${NODE_IMAGE}
    command: [/conf/web.js]
    container_name: ${COMPOSE_PROJECT_NAME}-front
    ports: ['127.0.0.1:${PORT}:8080']
    restart: always
    labels: {route: me}
    env_file: web.env
    environment: {CACHE: '${COMPOSE_PROJECT_NAME}-store', PRICE: '5$$'}
    secrets: [token]
    depends_on:
      migrate: {condition: service_completed_successfully}
      cache: {condition: service_healthy}
    volumes_from: [migrate]
    volumes:
      - ./shared:/shared
      - ./shared:/shared-again:ro
      - ./file.txt:/file.txt
      - seeded:/seeded
      - outside:/outside
      - bound:/bound
    networks: [default, outside]
    cpus: 0.9

  migrate:
    image: ${NODE_IMAGE}
    command: [-e, "fs.appendFileSync('/named/log', 'migrated ')"]
    volumes: ['named:/named', './conf:/conf:ro', /anonymous]

  worker:
    image: ${REDIS_IMAGE}
    profiles: [workers]
    volumes: ["./missing:/missing:ro"]
    deploy:
      replicas: 2
      resources:
        limits: {cpus: '0.25', memory: 64M}

  debugger:
    image: never-pulled
    profiles: [debug]

volumes:
  named: {name: '${COMPOSE_PROJECT_NAME}-named'}
  seeded:
  outside: {external: true, name: '${COMPOSE_PROJECT_NAME}-outside'}
  bound:
    driver_opts: {type: none, o: bind, device: '${FOLDER}'}

networks:
  outside: {external: true, name: '${COMPOSE_PROJECT_NAME}-outside'}

secrets:
  token: {environment: TOKEN}
