#!/usr/bin/env bash
# The pool: how busy its slots are, how soon a new worker has work, and what random kills and real networks do to it.
# The part `namespaces` needs root. Arguments choose among the parts.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need python3
LAUNCHER=${TARMILL:-$ROOT/bin/tarmill}
SECRET=(--secret-file "$SCRATCH/secret")
FOLD=(--stdout n --reduce n=concat --output 'sum={}' --reduce sum=sum)

# archive COUNT: makes in.tar in an empty $OUT, and goes there.
archive() {
    cd "$SCRATCH" && clean && cd "$OUT"
    python3 "$ROOT/bench/make_tar.py" plain "$1" >in.tar
}

# worker NAME CORES [PREFIX...]: in the background, with its id in $!.
worker() {
    WHO=$1 "${@:3}" "$LAUNCHER" worker work --cores "$2" --idle-exit 10m "${SECRET[@]}" 2>>"$1.log" &
}

dismiss() {
    kill "$@"
    wait "$@" || true
}

# Each file logs when it ran, by the one clock of this machine.
busy() {
    local workers=()
    archive 20000
    # shellcheck disable=SC2016 # The program's own variables.
    printf '%s\n' '#!/bin/bash' 'start=$EPOCHREALTIME; sleep 1' "echo \$start \$EPOCHREALTIME >>$OUT/times" >p.sh
    chmod +x p.sh
    for name in a b c; do
        worker $name 30
        workers+=($!)
    done
    tarmill run in.tar work --pool 127.0.0.1 --slots 0 "${SECRET[@]}" "${FOLD[@]}" -- ./p.sh 2>run.log
    dismiss "${workers[@]}"
    sort -k2 times | awk 'NR == 1 { first = $2 } { busy += $2 - ($1 > first ? $1 : first); last = $2 }
        END { printf "%d files of 1 s on 90 slots: %.1f s from the first result to the last, slots %.1f%% busy\n",
            NR, last - first, 100 * busy / 90 / (last - first) }'
}

joining() {
    local run start added
    archive 2000
    "$LAUNCHER" run in.tar work --pool 127.0.0.1 --slots 4 "${SECRET[@]}" -- sh -c "touch $OUT/seen-\$WHO; sleep 1" 2>run.log &
    run=$!
    until [ -e seen- ]; do sleep 0.1; done
    sleep 10
    start=$(date +%s.%N)
    worker new 8
    added=$!
    until [ -e seen-new ]; do sleep 0.05; done
    echo "a worker added mid-run had its first file after $(since "$start") s"
    dismiss "$run" "$added"
}

chaos() {
    archive "${CHAOS_FILES:-5000}"
    python3 "$ROOT/bench/chaos.py" "$LAUNCHER" "${KILLS:-500}" "$@" || die "$(tail -n 20 chaos.log)"
}

chaos_on_threads() { KILLS_IN_A_JOB=50 chaos --master threads; }

chaos_in_place() { KILLS=${KILLS:-200} chaos --no-copy; }

chaos_in_memory() { KILLS=${KILLS:-200} KILLS_IN_A_JOB=100 chaos --in-memory; }

# 3,000 calls from two workers to a service that allows 50 a second: within that rate, and with none given.
service() {
    local address rate took server workers=()
    address=$(free_address)
    python3 "$ROOT/bench/service.py" "$address" &
    server=$!
    for rate in --rate=50/s --max-attempts=1; do
        cd "$SCRATCH" && clean && cd "$OUT"
        cp "$ROOT/bench/programs/ask.py" .
        (echo n && seq 3000) >rows.csv
        worker a 1 && workers=($!)
        worker b 1 && workers+=($!)
        took=$(seconds "$LAUNCHER" run rows.csv work --rows --python ask:ask --arg server="$address" --concurrency 16 \
            --reduce result=sum --pool 127.0.0.1 --slots 0 "${SECRET[@]}" $rate)
        dismiss "${workers[@]}"
        echo "$rate: $took s, $(cat work/jobs/main/aggregate/result), $(curl -s --noproxy '*' "$address/counts")"
    done
    dismiss $server
}

checkpoints() {
    cd "$SCRATCH" && clean && cd "$OUT"
    mkdir in
    seq 200 | split -l 1 - in/
    python3 "$ROOT/bench/checkpoints.py" "$LAUNCHER" "${EVENTS:-50}" || die "$(tail -n 20 chaos.log)"
}

# A driver and two workers, each with nothing but its own address on a bridge that lies in a fourth namespace.
namespaces() {
    local net=tarmill$$ workers=() status=0
    need ip
    archive 600
    ip netns add "$net-0"
    ip -n "$net-0" link add bridge type bridge
    ip -n "$net-0" link set bridge up
    for host in 1 2 3; do
        ip netns add "$net-$host"
        ip -n "$net-0" link add "to$host" type veth peer name eth0 netns "$net-$host"
        ip -n "$net-0" link set "to$host" master bridge up
        ip -n "$net-$host" address add "10.77.0.$host/24" dev eth0
        ip -n "$net-$host" link set eth0 up
        ip -n "$net-$host" link set lo up
    done
    for host in 2 3; do
        worker "host$host" "$((2 * host))" ip netns exec "$net-$host"
        workers+=($!)
    done
    ip netns exec "$net-1" "$LAUNCHER" run in.tar work --pool auto --slots 0 "${SECRET[@]}" "${FOLD[@]}" \
        -- sh -c "echo \$WHO >>$OUT/who; sleep 0.5; cat \$0" {} 2>run.log &
    until [ "$(sort -u who 2>/dev/null | wc -l)" = 2 ] || ! kill -0 $! 2>/dev/null; do sleep 1; done
    for host in 1 2; do
        echo "host$host listens on: $(ip netns exec "$net-$host" ss -Hltn | awk '{ sub(/:[0-9]*$/, "", $4); print $4 }' | sort | uniq -c | xargs)"
    done
    wait $! || status=$?
    dismiss "${workers[@]}"
    for host in 0 1 2 3; do ip netns delete "$net-$host"; done
    [ $status = 0 ] || die "the run ended with $status: $(cat run.log)"
    tar -xOf in.tar | cmp - work/jobs/main/aggregate/n
    echo "across namespaces the aggregate is right; files by worker: $(sort who | uniq -c | xargs)"
}

begin
# Spark's classes have a record of their own.
"$LAUNCHER" run "$ROOT/examples/sample.tar.bz2" "$SCRATCH/warm" --master 'local[1]' -- true 2>"$SCRATCH/warm.log" ||
    die "$(cat "$SCRATCH/warm.log")"
parts busy joining chaos chaos_on_threads chaos_in_place chaos_in_memory service checkpoints namespaces
