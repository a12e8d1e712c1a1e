# A hall on PostgreSQL, behind Caddy, which fetches its own certificate. See docs/guides/hall.md.
# Set HALL_NAME and HALL_DATABASE_PASSWORD in docker/.env. Only Caddy can be reached from outside.
name: dealhall-hall

x-kept: &kept
  restart: unless-stopped
  logging:
    driver: local

x-password: &password ${HALL_DATABASE_PASSWORD:?Set it in docker/.env to a long random secret}

services:
  hall:
    <<: *kept
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Traffic is plain only on the inner network, between Caddy and the hall.
    command: hall --data /runs/hall --host 0.0.0.0 --no-encryption --public-url https://${HALL_NAME:?Set it in docker/.env to the name in DNS}
    environment:
      DEALHALL_DATABASE: postgresql://hall@postgres/hall
      PGPASSWORD: *password
      # Sign-ins are limited by address, so the hall must believe Caddy about whose they are.
      FORWARDED_ALLOW_IPS: &subnet ${HALL_SUBNET:-172.31.84.0/24}
    volumes:
      - hall:/runs
    networks: [inner]
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    stop_grace_period: 30s
    cap_drop: [ALL]
    # The hall confines each upload in namespaces of its own, which Docker's defaults forbid in three ways.
    # Without these three lines the hall still runs, and refuses uploads.
    security_opt:
      - seccomp=unconfined # To make a user namespace.
      - apparmor=unconfined # To mount in it.
      - systempaths=unconfined # To give it a /proc, which the kernel refuses while parts of ours are masked.
      - no-new-privileges=true

  postgres:
    <<: *kept
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: hall
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [inner]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username hall
      interval: 5s
      start_period: 60s

  caddy:
    <<: *kept
    image: docker.io/library/caddy:2
    command: caddy reverse-proxy --from ${HALL_NAME:?Set it in docker/.env to the name in DNS} --to hall:8400
    ports: ["80:80", "443:443"]
    volumes:
      - caddy:/data
    networks: [inner, outer]

networks:
  inner:
    internal: true
    ipam:
      config:
        - subnet: *subnet
  outer:

volumes:
  hall:
  postgres:
  caddy:
