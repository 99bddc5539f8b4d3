# The runner alone. Build it from the repository's root, and add your own tools in an image of your own:
#   docker build -f services/runner/Dockerfile -t suture-runner .
ARG BASE=docker.io/library/node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/setup.js && node scripts/bundle-runner.js /out/suture-runner.mjs

FROM ${BASE}
# tini reaps what a command leaves behind, and passes signals on.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/* && install -d -o node -g node -m 0700 /data
COPY --from=build /out/suture-runner.mjs /usr/local/lib/suture-runner.mjs
ENV NODE_USE_ENV_PROXY=1
USER 1000:1000
VOLUME /data
ENTRYPOINT ["tini", "--", "node", "/usr/local/lib/suture-runner.mjs", "--data", "/data"]
