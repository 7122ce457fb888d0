FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
ARG TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags '-s -w' -o /image/usr/bin/waybill ./cmd/waybill
RUN packaging/image-layout /image

# BusyBox gives health checks and test harnesses the shell that they expect.
FROM docker.io/library/busybox:1.37-musl
COPY --from=build /image/ /
ENV WAYBILL_HOME=/mnt/mqm
USER 1001
VOLUME /mnt/mqm
EXPOSE 1414 9157 9443 61616
ENTRYPOINT ["waybill", "container"]
