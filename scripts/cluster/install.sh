#!/usr/bin/env bash
# Installs what local-cluster.sh starts into DIR/bin, unless it is there: install.sh DIR
set -euo pipefail

tools=$1
packages="kubernetes-server=1.34 kubernetes-client=1.34 etcd prometheus openssl"
metrics=k8s.io/kube-state-metrics/v2@v2.18.0

if [ "$(cat "$tools/installed" 2>/dev/null)" != "$packages $metrics" ]; then
  # shellcheck disable=SC2086 # one word for each package
  micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge $packages
  # It has little to do here, and builds sooner without optimization.
  GOBIN=$(cd "$tools/bin" && pwd) CGO_ENABLED=0 go install -gcflags=all='-N -l' -ldflags='-s -w' $metrics
  echo "$packages $metrics" >"$tools/installed"
fi
