# POSTGRES_PASSWORD must be set, in the environment or in a .env file. See docs/deployment.md.
x-orelight: &orelight
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    ORELIGHT_DATABASE_URL: postgresql://orelight@postgres/orelight
    # Given apart from the URL, so that any character may be in it.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a password of your own}
    ORELIGHT_ADMIN_KEY: ${ORELIGHT_ADMIN_KEY:-}
    ORELIGHT_OPERATOR_KEY: ${ORELIGHT_OPERATOR_KEY:-}
    ORELIGHT_INSTRUMENT: ${ORELIGHT_INSTRUMENT:-}
    ORELIGHT_SERIAL_PROFILE: ${ORELIGHT_SERIAL_PROFILE:-}
  volumes:
    - data:/data

services:
  orelight:
    <<: *orelight
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *orelight
    command: worker
    healthcheck:
      disable: true

  postgres:
    image: postgres:15
    # Parallel queries work in shared memory, and a few large reports outgrow Docker's 64 MB.
    shm_size: 1gb
    restart: unless-stopped
    environment:
      POSTGRES_USER: orelight
      POSTGRES_PASSWORD: *password
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, orelight]
      interval: 5s
      retries: 12
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  postgres:
