# The full image has a compiler, for when better-sqlite3 has no binary to download.
FROM node:24-bookworm AS build
WORKDIR /opt/paidonce
COPY . .
RUN npm ci && npm prune --omit=dev --omit=optional

FROM node:24-bookworm-slim
WORKDIR /opt/paidonce
COPY --from=build /opt/paidonce/package.json ./
COPY --from=build /opt/paidonce/node_modules node_modules
COPY --from=build /opt/paidonce/dist dist
RUN ln -s /opt/paidonce/dist/cli/main.js /usr/local/bin/paidonce && install -d -o node -g node -m 700 /data

# A SQLite database lies beside the configuration, so both are in the volume.
ENV NODE_ENV=production PAIDONCE_CONFIG=/data/paidonce.yaml
VOLUME /data
WORKDIR /data
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["paidonce"]
CMD ["serve"]
