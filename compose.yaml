# A coordinator, three workers and their Redis, with WARC files in your S3 bucket. Like the image, this has not been run.
#
#   export REDIS_PASSWORD=... STORE=s3://BUCKET/PREFIX AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=...
#   docker compose up --scale worker=3      # with job.yaml, and the files that it names, in the folder job

x-copal: &copal
  build: .
  depends_on: [redis]
  stop_grace_period: 3m # SIGTERM drains
  security_opt: [seccomp=unconfined] # for Chrome's own sandbox
  environment:
    COPAL_REDIS: redis://redis:6379
    COPAL_REDIS_PASSWORD: ${REDIS_PASSWORD:?}
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_REGION:
    AWS_ENDPOINT_URL:
  volumes: ["./job:/job:ro"] # a worker needs it only for a --profile

services:
  redis:
    image: redis:7
    restart: always
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]

  worker:
    <<: *copal
    restart: always
    command: [worker, --metrics, ":9090", --log-format, json]

  coordinator:
    <<: *copal
    restart: on-failure:3
    entrypoint: [tini, -e, "3", --, copal] # status 3 means "finished, with gaps", so it becomes 0
    command: [crawl, --config, /job/job.yaml, -o, harvest, --store, "${STORE:?}", --workers, "0", --metrics, ":9090", --log-format, json]
    volumes: ["./job:/job:ro", "collections:/data"]

volumes:
  collections:
