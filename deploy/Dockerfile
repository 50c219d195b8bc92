# From the repository's root: docker build -f deploy/Dockerfile -t spanwatch .
# Debian, because the embedded ClickHouse and ONNX Runtime need glibc.
FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/proto proto
RUN ln -s /app/dist/cli/main.js /usr/local/bin/spanwatch && install -d -o node -g node -m 700 /data
# These addresses need SPANWATCH_RECEIVER_BEARER_TOKENS and SPANWATCH_PAGE_BEARER_TOKENS, or it does not start.
ENV SPANWATCH_DATA=/data/store \
    HF_HOME=/data/models \
    SPANWATCH_GRPC=0.0.0.0:4317 \
    SPANWATCH_HTTP=0.0.0.0:4318 \
    SPANWATCH_UI=0.0.0.0:4319
# The image's own `node` user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 4317 4318 4319
HEALTHCHECK --start-period=30s CMD ["node", "-e", "fetch('http://127.0.0.1:4319/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["spanwatch"]
CMD ["serve"]
