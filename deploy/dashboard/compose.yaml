# POSTGRES_PASSWORD=… docker compose up -d, then `docker compose logs dashboard` for the link that sets the password.
services:
  dashboard:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0]
    environment:
      UNROT_DB: postgresql://unrot@database/unrot
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
      # Only this machine reaches the port, so whatever connects is the proxy.
      FORWARDED_ALLOW_IPS: "*"
    ports: ["127.0.0.1:8000:8000"]
    init: true
    restart: unless-stopped
    depends_on:
      database: {condition: service_healthy}
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: unrot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["history:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, unrot]
      interval: 3s
      retries: 20
volumes:
  history:
