# Needs three secrets in the environment or in .env beside this file: see docs/deployment.md.
name: wirecluster

x-wirecluster: &wirecluster
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: {condition: service_healthy}

x-redis-url: &redis-url "redis://:${REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}@redis:6379/0"

x-worker: &worker
  <<: *wirecluster
  command: [run]
  environment:
    WIRECLUSTER_REDIS: *redis-url
    WIRECLUSTER_FEED: ${FEEDS:-news}
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/readyz')"]
    start_period: 3m # a first start compiles the kernels

services:
  redis:
    image: redis:8.2
    restart: unless-stopped
    command: [--appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 2m
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]

  worker-1:
    <<: *worker
    volumes: ["worker-1-cache:/var/cache/wirecluster"]

  worker-2:
    <<: *worker
    volumes: ["worker-2-cache:/var/cache/wirecluster"]

  view:
    <<: *wirecluster
    command: [view, --listen, "0.0.0.0:8464"]
    environment:
      WIRECLUSTER_REDIS: *redis-url
      WIRECLUSTER_TOKEN: ${PAGE_TOKEN:?set it to the output of openssl rand -hex 24}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8464/healthz')"]
    ports: ["127.0.0.1:8464:8464"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it to the output of openssl rand -hex 24}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/wirecluster.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/wirecluster.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/wirecluster.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/wirecluster.json:ro
      - grafana:/var/lib/grafana

volumes:
  redis:
  worker-1-cache:
  worker-2-cache:
  prometheus:
  grafana:
