#!/usr/bin/env bash
# Runs a command beside a one-node Slurm cluster on loopback, and then stops the
# cluster. It needs Debian's slurm-wlm, munge and iproute2. Its key, configuration
# and state are in a temporary folder, so it leaves an installed Slurm alone.
set -euo pipefail
if [ $# -eq 0 ]; then
  echo "usage: $0 COMMAND..." >&2
  exit 2
fi
PATH=$PATH:/usr/sbin

# Slurm can bind only to every address, or to the one that the host's name has.
host=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
if [[ $address != 127.* ]]; then
  echo "$(hostname) is $address, so Slurm would listen beyond loopback: give that name 127.0.0.1 in /etc/hosts" >&2
  exit 1
fi
port=${PORT:-16817}
if [ -n "$(ss -Hltn "sport = :$port or sport = :$((port + 1))")" ]; then
  echo "port $port or the next is in use: set PORT" >&2
  exit 1
fi

state=$(mktemp -d)
chmod 755 "$state" # munged wants its socket within everyone's reach
export SLURM_CONF=$state/slurm.conf
daemons=()
stop() {
  [ ${#daemons[@]} -lt 3 ] || timeout 10 scancel --quiet --partition=local || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
trap stop EXIT

start() {
  "$@" >"$state/$1.log" 2>&1 &
  daemons+=($!)
}

await() {
  for _ in $(seq 120); do
    "$@" 2>/dev/null && return
    sleep 0.5
  done
  echo "the cluster did not start:" >&2
  tail "$state"/*.log >&2
  exit 1
}

idle() { [ "$(sinfo --noheader --format=%t)" = idle ]; }

mkdir "$state/controller" "$state/node"
cat >"$SLURM_CONF" <<END
ClusterName=scoria
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$address CPUs=$(nproc)
PartitionName=local Nodes=ALL Default=YES
END

mungekey --create --keyfile="$state/munge.key"
start munged --foreground --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --seed-file="$state/munged.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D
await idle

listening=$(ss -Hltn "sport = :$port or sport = :$((port + 1))" | awk '{ print $4 }' | sort | xargs)
echo "Slurm listens on $listening"
"$@"
