# From the root of the checkout:
#   docker build --file scripts/kubernetes/Dockerfile --tag scoria:local .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /scoria ./cmd/scoria

# The Jobs need a shell, to count shards from 1 and to list them.
FROM busybox:1.37
COPY --from=build /scoria /bin/scoria
USER 65534:65534
ENTRYPOINT ["scoria"]
