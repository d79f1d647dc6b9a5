# Gitea behind nginx, on PostgreSQL. `../build gitea` makes the images, whose data fills each new volume.
services:
  proxy:
    image: throttlelab-gitea-proxy
    ports: ['127.0.0.1:8080:8080']
    depends_on:
      gitea: {condition: service_healthy}
    cpus: 0.5
    mem_limit: 128m

  gitea:
    image: throttlelab-gitea-app
    volumes: ['repositories:/data']
    depends_on:
      db: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:3000/api/healthz']
      interval: 3s
      start_period: 60s
    cpus: 1.5
    mem_limit: 1g

  db:
    image: throttlelab-gitea-db
    volumes: ['database:/data']
    healthcheck:
      test: [CMD, pg_isready, -d, postgres]
      interval: 3s
      start_period: 60s
    cpus: 1
    mem_limit: 512m

volumes:
  repositories:
  database:
