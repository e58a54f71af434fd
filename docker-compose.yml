# Postgres, the API and any number of workers. docs/deployment.md says how to make the three keys in .env.
#
#   docker compose up --detach --build --scale worker=2

x-errand: &errand
  image: errand
  restart: unless-stopped
  read_only: true
  tmpfs: ["/tmp", "/home/errand:uid=10001"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than ERRAND_DRAIN_SECONDS, so that running tasks are saved rather than killed.
  stop_grace_period: 40s
  depends_on:
    postgres:
      condition: service_healthy

x-settings: &settings
  DATABASE_URL: postgres://errand:${POSTGRES_PASSWORD:?set it in .env}@postgres/errand
  ERRAND_SECRET_KEY: ${ERRAND_SECRET_KEY:?set it in .env}
  ERRAND_OLD_SECRET_KEYS:
  ERRAND_ALLOW_PRIVATE:
  ERRAND_RETENTION_DAYS:
  ERRAND_MAX_STORAGE_MIB:
  # To keep files in a bucket.
  ERRAND_S3_URL:
  AWS_ENDPOINT:
  AWS_ALLOW_HTTP:
  AWS_REGION:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:

services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    environment:
      POSTGRES_USER: errand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      # The images' own place for it differs from 18 on.
      PGDATA: /data
    volumes: ["data:/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, errand]
      interval: 2s
      retries: 30

  api:
    <<: *errand
    build: .
    ports: ["127.0.0.1:${ERRAND_PORT:-8080}:8080"]
    environment:
      <<: *settings
      ERRAND_ROLES: api
      ERRAND_MCP_PAYMENTS:
      ERRAND_API_KEY: ${ERRAND_API_KEY:?set it in .env}

  worker:
    <<: *errand
    pull_policy: never
    shm_size: 1gb
    # Listing these makes Docker's seccomp filter let through the calls with which Chrome builds its sandbox.
    # The worker is not root and can gain no privilege, so it never holds them.
    cap_add: [SYS_ADMIN, SYS_CHROOT]
    environment:
      <<: *settings
      ERRAND_ROLES: worker
      ERRAND_SLOTS:
      ERRAND_PAGE_MEMORY_MIB:
      ERRAND_NO_SANDBOX:
      TYPESAFE_API_KEY:
      TYPESAFE_BASE_URL:
      TYPESAFE_DEFAULT_MODEL:
      ERRAND_LLM_BASE_URL:
      ERRAND_LLM_API_KEY:
      ERRAND_LLM_MODEL:

volumes:
  data:
