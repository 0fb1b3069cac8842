# From the repository's root: docker build -f deploy/Dockerfile -t REGISTRY/yarn-operator:0.1.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin yarn-operator

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libgssapi-krb5-2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/yarn-operator /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["yarn-operator"]
