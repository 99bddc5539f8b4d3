# docker compose -f deploy/compose.yaml up --detach --wait
# The first start makes every password and certificate, in the volume `suture`.
name: suture

x-confined: &confined
  user: '65532:65532'
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: ['/tmp:exec,mode=1777']

services:
  secrets:
    <<: *confined
    image: suture
    build: { context: .., dockerfile: deploy/Dockerfile }
    network_mode: none
    entrypoint: [sh, -c, 'suture secrets . && mkdir -p nats postgres cache/tmp']
    volumes: ['suture:/var/lib/suture']

  nats:
    <<: *confined
    image: nats:2.15.3-alpine
    restart: unless-stopped
    depends_on: { secrets: { condition: service_completed_successfully } }
    working_dir: /suture
    command: [--config, nats.conf]
    volumes: ['suture:/suture/volume', './nats.conf:/suture/nats.conf:ro']
    networks: [inside]
    healthcheck: { test: [CMD, wget, -q, --spider, 'http://127.0.0.1:8222/healthz'], interval: 5s, start_period: 5m }

  postgres:
    <<: *confined
    image: postgres:17-alpine
    restart: unless-stopped
    depends_on: { secrets: { condition: service_completed_successfully } }
    command: [--ssl=on, --ssl_cert_file=/suture/tls/postgres.crt, --ssl_key_file=/suture/tls/postgres.key]
    environment: { POSTGRES_USER: suture, POSTGRES_PASSWORD_FILE: /suture/postgres-password, PGDATA: /suture/postgres }
    tmpfs: [/tmp, '/var/run/postgresql:mode=1777']
    volumes: ['suture:/suture']
    networks: [inside]
    healthcheck: { test: [CMD, pg_isready, --host=127.0.0.1, --username=suture], interval: 5s, start_period: 5m }

  suture:
    <<: *confined
    # The sandbox needs user namespaces, which Docker's default profiles deny. Without this line, steps that need it
    # say that they did not run.
    # security_opt: [no-new-privileges:true, seccomp:unconfined, apparmor:unconfined, systempaths=unconfined]
    image: suture
    pull_policy: never
    restart: unless-stopped
    depends_on: { nats: { condition: service_healthy }, postgres: { condition: service_healthy } }
    command: [serve, all]
    env_file: [{ path: suture.env, required: false }]
    environment:
      SUTURE_NATS_URL: tls://nats:4222
      SUTURE_NATS_CA: /etc/suture/tls/ca.crt
      SUTURE_PUBLIC_URL: ${SUTURE_PUBLIC_URL:-http://127.0.0.1:7420}
      TMPDIR: /var/lib/suture/cache/tmp
    volumes:
      - suture:/var/lib/suture
      - { type: volume, source: suture, target: /etc/suture/tls, read_only: true, volume: { subpath: tls } }
    networks: [inside, default]
    ports: ['127.0.0.1:7420:7420']
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      start_period: 5m

networks:
  inside: { internal: true }

volumes:
  suture: {}
