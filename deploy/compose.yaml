# paidonce, PostgreSQL and Caddy on one host. See docs/deploying.md.
name: paidonce

services:
  paidonce:
    build: ..
    restart: unless-stopped
    env_file: .env
    environment:
      DATABASE_URL: postgres://paidonce:${POSTGRES_PASSWORD:?set it in .env}@postgres/paidonce
      PAIDONCE_PUBLIC_URL: https://${PAIDONCE_DOMAIN:?set it in .env}
    volumes: [./paidonce.yaml:/data/paidonce.yaml:ro]
    networks: [front, back]
    depends_on:
      postgres: { condition: service_healthy }
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: paidonce
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [back]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not open.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=paidonce]
      interval: 5s
      start_period: 60s

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      PAIDONCE_DOMAIN: ${PAIDONCE_DOMAIN}
      PAIDONCE_UPSTREAM: paidonce:8080
    # IPv4 only: Docker relays IPv6 through a proxy of its own, which hides the sender.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, caddy:/data]
    networks:
      # This is trustProxy in paidonce.yaml.
      front: { ipv4_address: 172.29.80.2 }

networks:
  front:
    ipam:
      config: [{ subnet: 172.29.80.0/24, ip_range: 172.29.80.128/25, gateway: 172.29.80.1 }]
  back: { internal: true }

volumes:
  postgres:
  caddy:
