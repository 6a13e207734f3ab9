#!/usr/bin/env bash
# Starts a Kubernetes control plane with no real nodes, runs a command, and stops it:
#
#   scripts/cluster/install.sh .tools/cluster
#   PATH=$PWD/.tools/cluster/bin:$PATH scripts/cluster/local-cluster.sh COMMAND...
#
# Everything listens on loopback, at free ports. The command is given KUBECONFIG,
# PROMETHEUS_URL, ETCD_URL, and CLUSTER, a folder with the logs and with record.kubeconfig,
# which has only the rights of scripts/kubernetes/record.yaml.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-python3}
CLUSTER=$(mktemp -d)
started=()

stop() {
  local status=$?
  if [ "$status" != 0 ]; then tail -n 5 "$CLUSTER"/*.log >&2; fi
  # Nothing of theirs is kept, and the API server takes long to leave politely.
  { kill -KILL "${started[@]}" && wait; } 2>/dev/null || true
  rm -rf "$CLUSTER"
}
trap stop EXIT

start() {
  local name=$1
  shift
  "$@" >"$CLUSTER/$name.log" 2>&1 &
  started+=($!)
}

await() {
  for _ in $(seq 600); do
    if "$@" >/dev/null 2>&1; then return; fi
    kill -0 "${started[-1]}"
    sleep 0.5
  done
  echo "gave up waiting for: $*" >&2
  return 1
}

# answers URL [TEXT]
answers() {
  "$python" -c 'import sys, urllib.request as u
assert sys.argv[2].encode() in u.build_opener(u.ProxyHandler({})).open(sys.argv[1], timeout=5).read()' "$1" "${2:-}"
}

read -r etcd peer api metrics telemetry prometheus < <("$python" -c '
import socket
print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(6)]))')
export CLUSTER KUBECONFIG=$CLUSTER/admin.kubeconfig ETCD_URL=http://127.0.0.1:$etcd PROMETHEUS_URL=http://127.0.0.1:$prometheus

user() {
  local name=$1 token
  token=$("$python" -c 'import secrets; print(secrets.token_hex())')
  echo "$token,$2,$name,$3" >>"$CLUSTER/tokens.csv"
  cat >"$CLUSTER/$name.kubeconfig" <<END
apiVersion: v1
kind: Config
clusters: [{name: local, cluster: {server: "https://127.0.0.1:$api", certificate-authority: $CLUSTER/apiserver.crt}}]
users: [{name: $name, user: {token: "$token"}}]
contexts: [{name: local, context: {cluster: local, user: $name}}]
current-context: local
END
}
user admin admin system:masters
user record system:serviceaccount:scoria:scoria-record system:serviceaccounts

start etcd etcd --data-dir "$CLUSTER/etcd" --unsafe-no-fsync --listen-client-urls "$ETCD_URL" --advertise-client-urls "$ETCD_URL" \
  --listen-peer-urls "http://127.0.0.1:$peer" --initial-advertise-peer-urls "http://127.0.0.1:$peer" --initial-cluster "default=http://127.0.0.1:$peer"
await answers "$ETCD_URL/health"

# Pods have no watch cache, so that compacting etcd makes a watch of them expire.
openssl genrsa -out "$CLUSTER/accounts.key" 2048 2>/dev/null
start apiserver kube-apiserver --etcd-servers "$ETCD_URL" --cert-dir "$CLUSTER" \
  --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$api" --endpoint-reconciler-type none \
  --token-auth-file "$CLUSTER/tokens.csv" --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 \
  --service-account-issuer local --service-account-key-file "$CLUSTER/accounts.key" --service-account-signing-key-file "$CLUSTER/accounts.key" \
  --disable-admission-plugins ServiceAccount,TaintNodesByCondition --watch-cache-sizes 'pods#0'
await kubectl get --raw /readyz

cat >"$CLUSTER/scheduler.yaml" <<END
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: $KUBECONFIG, qps: 500, burst: 500}
leaderElection: {leaderElect: false}
profiles:
  - schedulerName: default-scheduler
    pluginConfig:
      - name: NodeResourcesFit
        args: {scoringStrategy: {type: MostAllocated}}
END
kubectl --namespace kube-system create configmap scheduler --from-file "$CLUSTER/scheduler.yaml" >/dev/null
start scheduler kube-scheduler --config "$CLUSTER/scheduler.yaml" --secure-port 0
start kubelet "$python" "$here/kubelet.py"

start metrics kube-state-metrics --kubeconfig "$KUBECONFIG" --resources pods,nodes \
  --host 127.0.0.1 --port "$metrics" --telemetry-host 127.0.0.1 --telemetry-port "$telemetry"
await answers "http://127.0.0.1:$metrics/metrics"

cat >"$CLUSTER/prometheus.yaml" <<END
scrape_configs:
  - {job_name: kube-state-metrics, scrape_interval: 2s, static_configs: [{targets: ["127.0.0.1:$metrics"]}]}
END
# The low limit makes a reader page, as a month of a real cluster would.
start prometheus prometheus --config.file "$CLUSTER/prometheus.yaml" --storage.tsdb.path "$CLUSTER/prometheus" \
  --web.listen-address "127.0.0.1:$prometheus" --query.max-samples 5000
await answers "$PROMETHEUS_URL/api/v1/query?query=up" '"1"'

"$@"
