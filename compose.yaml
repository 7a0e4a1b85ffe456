# See docs/deploying.md. The server starts once it has a key:
#   docker compose run --rm sitecast key create operator --role admin
name: sitecast

services:
  sitecast:
    build: .
    command: ["serve", "--host", "0.0.0.0", "--workers", "2"]
    env_file: .env # any other SITECAST_ setting
    environment:
      SITECAST_DATABASE_URL: postgresql://sitecast@database/sitecast
      PGPASSWORD: ${POSTGRES_PASSWORD:?put a password of your own in .env}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    init: true
    stop_grace_period: 45s # requests finish, and jobs are handed back
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: {driver: local} # it rotates, which the default does not

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: sitecast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a password of your own in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on a socket only.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "sitecast"]
      interval: 5s
      retries: 24
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 256m
    logging: {driver: local}

volumes:
  data:
  database:
