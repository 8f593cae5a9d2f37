# FOLDWISE_API_KEYS="team:$(openssl rand -hex 24)" docker compose up --scale worker=2
name: foldwise

x-foldwise: &foldwise
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s # longer than FOLDWISE_DRAIN_SECONDS
  depends_on:
    redis:
      condition: service_healthy
  volumes:
    - data:/data

x-settings: &settings
  FOLDWISE_REDIS_URL: redis://redis:6379
  FOLDWISE_STORAGE_URL: file:///data/blobs
  FOLDWISE_WEBHOOK_HOSTS: ${FOLDWISE_WEBHOOK_HOSTS:-}
  FOLDWISE_WEBHOOK_SECRET: ${FOLDWISE_WEBHOOK_SECRET:-}
  FOLDWISE_RETENTION_DAYS: ${FOLDWISE_RETENTION_DAYS:-}

services:
  api:
    <<: *foldwise
    command: [api]
    environment:
      <<: *settings
      FOLDWISE_API_KEYS: ${FOLDWISE_API_KEYS:?set it to namespace:key}
    ports:
      - 8000:8000

  worker:
    <<: *foldwise
    command: [worker]
    environment: *settings
    healthcheck:
      disable: true # a worker serves no HTTP; the API's /readyz counts the live ones

  redis:
    image: redis:7.2-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, ""]
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

volumes:
  data:
  redis:
