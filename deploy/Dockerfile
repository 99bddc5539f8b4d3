# docker build -f deploy/Dockerfile -t suture .
ARG BASE=docker.io/library/node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/setup.js --console && node scripts/assemble.js /opt/suture

FROM ${BASE}
# More of Debian's packages, for the projects that you build: "python3 python3-pip make g++".
ARG PACKAGES=
RUN apt-get update -q \
  && apt-get install -q -y --no-install-recommends bubblewrap ca-certificates git socat tini ${PACKAGES} \
  && rm -rf /var/lib/apt/lists/* /var/cache/debconf/*-old \
  && useradd --uid 65532 --user-group --home-dir /var/lib/suture --no-log-init suture \
  && install -d -o suture -g suture -m 700 /var/lib/suture \
  && mkdir -p /opt/suture/.suture/tools/bin \
  && ln -s "$(command -v node)" /opt/suture/.suture/tools/bin/node \
  && ln -s /opt/suture/bin/suture /usr/local/bin/suture
COPY --from=build /opt/suture /opt/suture
ENV NODE_ENV=production SUTURE_HOME=/opt/suture/.suture SUTURE_DATA=/var/lib/suture SUTURE_HOST=0.0.0.0
USER 65532:65532
WORKDIR /var/lib/suture
EXPOSE 7420
# Git leaves processes behind, which Node would not reap.
ENTRYPOINT ["tini", "--", "suture"]
CMD ["--help"]
