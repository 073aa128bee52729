#!/usr/bin/env bash
# Ingest on a pool: how it scales where each connection is slow, and how much of the work stays with the driver.
# Arguments choose among the parts.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need lbzip2 python3 /usr/bin/time
LAUNCHER=${TARMILL:-$ROOT/bin/tarmill}
POOL=(--pool 127.0.0.1 --slots 0 --secret-file "$SCRATCH/secret")

# on_pool WORKERS SOURCE: ingests into $OUT/work with so many workers of one core, which start at the same time as the driver.
# The driver's user and system time go to $OUT/driver.
on_pool() {
    local workers=() n
    for ((n = 0; n < $1; n++)); do
        "$LAUNCHER" worker "$OUT/work" --cores 1 --secret-file "$SCRATCH/secret" 2>/dev/null &
        workers+=($!)
    done
    /usr/bin/time -o "$OUT/driver" -f '%U %S' "$LAUNCHER" ingest "$2" "$OUT/work" "${POOL[@]}"
    kill "${workers[@]}"
    wait "${workers[@]}" || true
}

listing() { tarmill ls "$OUT/work" --json | cksum; }

scaling() {
    local expected one four
    make_linux_tar_bz2
    start_nginx
    clean
    tarmill ingest "$BENCH_DATA/linux.tar.bz2" "$OUT/work" 2>/dev/null
    expected=$(listing)
    one=$(median on_pool 1 "$WEB/slow/linux.tar.bz2")
    [ "$(listing)" = "$expected" ] || die "one worker gave other inputs"
    four=$(median on_pool 4 "$WEB/slow/linux.tar.bz2")
    [ "$(listing)" = "$expected" ] || die "four workers gave other inputs"
    tarmill verify "$OUT/work" >/dev/null
    ratio "four workers" "$four" "one worker" "$one"
}

# The seconds that all cores have been busy.
busy_seconds() { awk -v hz="$(getconf CLK_TCK)" '/^cpu / { print ($2 + $3 + $4 + $7 + $8) / hz }' /proc/stat; }

# Prints those and the driver's own, once Spark has started and the workers have taken over the reading.
after_the_start() {
    local pid
    sleep 40
    pid=$(awk '/"pid"/ { print $3 + 0 }' "$OUT"/work/catalog/lease/*.json)
    echo "$(busy_seconds) $(awk -v hz="$(getconf CLK_TCK)" '{ print ($14 + $15 + $16 + $17) / hz }' "/proc/$pid/stat")"
}

driver() {
    local before wall
    make_linux_tar
    make_data large-files.tar.bz2 python3 "$ROOT/bench/make_tar.py" pieces "${GIGABYTES:-30}" "$BENCH_DATA/linux.tar"
    clean
    before=$(busy_seconds)
    after_the_start >"$SCRATCH/start" &
    wall=$(seconds on_pool 2 "$BENCH_DATA/large-files.tar.bz2")
    wait $!
    awk -v all="$(busy_seconds)" 'NR == 1 { all -= $1; driver = -$2 } NR == 2 { driver += $1 + $2
        printf "after the first 40 s: the driver took %.1f of %.0f CPU seconds, %.1f%%\n", driver, all, 100 * driver / all
    }' "$SCRATCH/start" "$OUT/driver"
    awk -v all="$(busy_seconds)" -v before="$before" -v wall="$wall" -v size="$(wc -c <"$BENCH_DATA/large-files.tar.bz2")" '{
        all -= before; driver = $1 + $2
        printf "%.2f GB in %.0f s: the driver took %.1f of %.0f CPU seconds, %.1f%%\n", size / 1e9, wall, driver, all, 100 * driver / all
    }' "$OUT/driver"
}

begin
parts scaling driver
