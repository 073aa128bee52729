#!/usr/bin/env bash
# The job at the size that tarmill is made for, and beyond. Arguments choose among the parts.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need python3 /usr/bin/time
cd "$ROOT/bench/programs"
export TARMILL_JAVA_OPTS=-Xmx1g PYTHONDONTWRITEBYTECODE=1
FIVE=(--python five:five --output 'a={}.a' --output 'b={}.b' --output 'c={}.c' --output 'd={}.d' --output 'e={}.e'
    --reduce a=sum --reduce b=concat --reduce c=stats --reduce d=concat --reduce e=sum)

# measured ARGUMENTS...: runs tarmill, and prints its time and its JVM's peak resident memory.
measured() {
    /usr/bin/time -o "$SCRATCH/time" -f '%e %M' "${TARMILL:-$ROOT/bin/tarmill}" "$@" 2>"$SCRATCH/stderr" || die "$(cat "$SCRATCH/stderr")"
    awk '{ printf "%.1f s, %d MB resident", $1, $2 / 1000 }' "$SCRATCH/time"
}

# five_outputs COUNT WORK FOLDER OPTIONS...: FOLDER is where WORK shows on this machine's disk.
five_outputs() {
    local start run=(run "$BENCH_DATA/bz2-$1.tar" "$2" "${@:4}" "${FIVE[@]}")
    make_data "bz2-$1.tar" python3 ../make_tar.py bz2 "$1"
    start=$(date +%s.%N)
    measured "${run[@]}" >"$SCRATCH/took" &
    until compgen -G "$3/jobs/main/results/*/*.zst" >/dev/null || ! kill -0 $! 2>/dev/null; do sleep 0.2; done
    echo -n "$1 .bz2 members: first result after $(since "$start") s; "
    until [ -e "$3/jobs/main/aggregate/e" ] || ! kill -0 $! 2>/dev/null; do sleep 0.2; done
    echo -n "first aggregate after $(since "$start") s; "
    wait $!
    [ "$(tarmill status "$2" "${@:4}" --json | field 'done')" = "$1" ] || die "not all are done"
    echo -n "$(cat "$SCRATCH/took"); status $(for _ in 1 2 3 4 5; do seconds tarmill status "$2" "${@:4}"; done | sort -n | xargs) s; "
    echo -n "nothing left to do $(seconds tarmill "${run[@]}") s; "
}

on_disk() {
    for count in 50000 500000; do
        clean
        five_outputs $count "$OUT/work" "$OUT/work"
        echo "$(find "$OUT/work" -type f | wc -l) files"
    done
}

on_minio() {
    start_minio
    # The first run on S3 records that client's classes.
    tarmill run "$ROOT/examples/sample.tar.bz2" s3a://bench/first "${S3[@]}" -- true 2>/dev/null
    five_outputs 500000 s3a://bench/work "$SCRATCH/minio/bench/work" "${S3[@]}"
    echo "$(minio_objects work) objects on MinIO"
}

tiny() {
    for count in 500000 5000000; do
        clean
        make_data "plain-$count.tar" python3 ../make_tar.py plain $count
        echo "$count tiny members, a Java processor: $(TARMILL_JAVA_OPTS=-Xmx2g measured run "$BENCH_DATA/plain-$count.tar" "$OUT/work" \
            --processor Size --files Size.java --output size --reduce size=sum)"
        grep -qx "files.$count" "$OUT/work/jobs/main/aggregate/size" || die "the count is wrong"
    done
}

# Needs about a quarter of GIGABYTES on the disk.
stream() {
    local start
    make_linux_tar
    clean
    TARMILL_JAVA_OPTS=-Xmx512m "${TARMILL:-$ROOT/bin/tarmill}" ingest - "$OUT/work" 2>/dev/null \
        < <(python3 ../make_tar.py stream "${GIGABYTES:-100}" "$BENCH_DATA/linux.tar") &
    start=$(date +%s.%N)
    while sleep 30 && kill -0 $! 2>/dev/null; do
        echo "  after $(since "$start") s: $(du -sm "$OUT/work" | cut -f1) MB stored, $(($(ps -o rss= -p $!) / 1000)) MB resident"
    done
    wait $!
    tarmill ls "$OUT/work" --json | python3 -c 'import json, sys
print("one stream:", sum(json.loads(line)["size"] for line in sys.stdin) / 1e9, "GB of members")'
}

begin
parts on_disk on_minio tiny stream
