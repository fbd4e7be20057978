#!/bin/sh
# Runs pipelines/sweep.sh under a real Slurm: one node on loopback, set up in a scratch folder and
# stopped afterwards. It needs root, the programs on the PATH, and its own network namespace, which
# it makes, so that no port is open to other machines.
set -eu
[ "${1-}" = inside ] || exec unshare --net sh "$0" inside
sweep=$(cd "$(dirname "$0")/../../pipelines" && pwd)/sweep.sh
scratch=$(mktemp -d)
daemons=''
# shellcheck disable=SC2086 # one word for each process
trap 'kill $daemons; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
chmod 755 .
mkdir state spool
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name until some address is not 127.0.0.1

export SLURM_CONF="$scratch/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$scratch/munge.socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
END
mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" 2>munge.log &
daemons=$!
until [ -e munge.socket ]; do kill -0 $! && sleep 0.1; done
slurmctld -D >slurmctld.log 2>&1 &
daemons="$! $daemons"
slurmd -D -N node >slurmd.log 2>&1 &
daemons="$! $daemons"

meshgen box --size 0.2 | mesh2tet --res 4 | femassemble --material jelly >cube.fem
# shellcheck disable=SC2016 # the scene expands it
echo 'femplace --translate "0,$HEIGHT,0" cube.fem' >drop.sh
printf '%s\n' HEIGHT 0.2 0.3 0.4 >heights
run() {
    timeout 600 "$sweep" "$@" -- --floor 0 --no-sleep --frames 3000 --checkpoint-every 100
}

# The array is cancelled in mid-run, and the second sweep must finish it.
run --slurm heights drop.sh cluster &
until [ -n "$(find cluster -name checkpoint.fem 2>/dev/null)" ]; do kill -0 $! && sleep 0.1; done
scancel --name sweep
if wait $!; then exit 1; fi
run --slurm heights drop.sh cluster
run heights drop.sh alone
[ "$(find cluster -name 'from-*' | wc -l)" -gt 3 ]
cmp cluster/table.tsv alone/table.tsv
echo "ok    Slurm gives the table of GNU parallel, after a cancelled array"
