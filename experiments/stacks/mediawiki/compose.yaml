# MediaWiki on PHP-FPM behind nginx, with memcached and MariaDB. `../build mediawiki` makes the images, whose data fills
# each new volume.
services:
  proxy:
    image: throttlelab-mediawiki-proxy
    ports: ['127.0.0.1:8080:8080']
    depends_on: [php]
    cpus: 0.5
    mem_limit: 128m

  php:
    image: throttlelab-mediawiki-php
    depends_on:
      cache: {condition: service_started}
      db: {condition: service_healthy}
    cpus: 1.8
    mem_limit: 1g

  cache:
    image: throttlelab-mediawiki-cache
    command: [memcached, --memory-limit=64]
    cpus: 0.5
    mem_limit: 128m

  db:
    image: throttlelab-mediawiki-db
    volumes: ['database:/data']
    healthcheck:
      test: [CMD, mariadb, --host=127.0.0.1, --user=wiki, --password=wiki, --execute=DO 1]
      interval: 3s
      start_period: 60s
    cpus: 1
    mem_limit: 512m

volumes:
  database:
