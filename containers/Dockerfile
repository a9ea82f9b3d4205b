# From the root of the repository: docker build -f containers/Dockerfile -t lc_adapter .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# Without VERSION, Go takes the version from .git, which is why that is copied too.
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -o /out/lc_adapter \
    -ldflags "-s -w -X github.com/uspadapters/usp-adapters/internal/version.stamped=$VERSION" \
    ./containers/lc_adapter \
    && mkdir /out/empty

FROM scratch
LABEL org.opencontainers.image.source=https://github.com/uspadapters/usp-adapters
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/lc_adapter /lc_adapter
# A new volume takes its owner from the folder that it covers. Nothing needs /tmp but a large hunt or timeline.
COPY --from=build --chown=65532:65532 /out/empty /var/lib/lc_adapter
COPY --from=build --chown=65532:65532 /out/empty /tmp
USER 65532:65532
# Unlike a variable named state_dir, this also holds with a config file and in cloud mode.
ENV LC_DEFAULT_STATE_DIR=/var/lib/lc_adapter
VOLUME /var/lib/lc_adapter
# Without this, Docker takes the SIGHUP of a reload for a stop, and no longer restarts the container.
STOPSIGNAL SIGTERM
ENTRYPOINT ["/lc_adapter"]
