ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
# "dev" builds much sooner, and runs slower.
ARG PROFILE=release
WORKDIR /src
# The dependencies get a layer of their own, which a change to the source leaves alone.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src && touch src/lib.rs && echo 'fn main() {}' > src/main.rs \
    && cargo build --locked --profile "$PROFILE" --bin errand
COPY . .
RUN touch src/lib.rs src/main.rs \
    && cargo build --locked --profile "$PROFILE" --bin errand \
    && cp "target/$(echo "$PROFILE" | sed 's/^dev$/debug/')/errand" /errand

FROM ${RUNTIME_IMAGE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell curl libnss3-tools tini \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home errand
COPY deploy/entrypoint /usr/local/bin/entrypoint
COPY --from=build /errand /usr/local/bin/errand
USER 10001
ENV ERRAND_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${ERRAND_LISTEN##*:}/readyz" || exit 1
# tini reaps the processes that Chrome leaves.
ENTRYPOINT ["tini", "--", "entrypoint"]
CMD ["serve"]
