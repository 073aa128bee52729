#!/usr/bin/env bash
# --no-copy: the room that it takes, and its speed beside `tar t` and beside a copying run. Arguments choose among the parts.
#   MEMBERS   in the generated tars (default 500000)
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need python3 lbzip2 zip
cd "$ROOT/bench/programs"
export PYTHONDONTWRITEBYTECODE=1
MEMBERS=${MEMBERS:-500000}
JOB=(--python five:five --output 'a={}.a' --output 'b={}.b' --output 'c={}.c' --output 'd={}.d' --output 'e={}.e'
    --reduce a=sum --reduce b=concat)

copying() { tarmill run "$SOURCE" "$OUT/work" "${JOB[@]}" "$@"; }
no_copy() { copying --no-copy "$@"; }
aggregates() { cat "$OUT"/work/jobs/main/aggregate/{a,b} | cksum; }
ingest() { tarmill ingest "$SOURCE" "$OUT/work" --no-copy; }
tar_t() { tar -tf "$SOURCE"; }

jpegs_tar() (
    cd "$SCRATCH" && apt-get download -qq opencv-doc && dpkg -x opencv-doc_*.deb opencv
    cd opencv && find . -type f -name '*.jpg' | sort | tar -cf - -T -
)

zipped() (
    mkdir "$SCRATCH/tree" && cd "$SCRATCH/tree" && tar -xf "$1"
    zip -qr ../zip.zip . && cat ../zip.zip
)

# Each source is run on a copy, and in place on a pool of one worker.
room() {
    local wanted
    make_data jpegs.tar jpegs_tar
    make_data short-members.tar compress_members "$BENCH_DATA/short.tar"
    make_data short.zip zipped "$BENCH_DATA/short.tar"
    mkdir "$SCRATCH/jpegs" && tar -xf "$BENCH_DATA/jpegs.tar" -C "$SCRATCH/jpegs"
    for SOURCE in "$SCRATCH/jpegs" "$BENCH_DATA"/short{-members.tar,.zip,.tar.bz2}; do
        clean
        copying --quiet
        wanted=$(aggregates)
        clean
        "${TARMILL:-$ROOT/bin/tarmill}" worker "$OUT/work" --secret-file "$SCRATCH/secret" --quiet 2>/dev/null &
        no_copy --quiet --pool 127.0.0.1 --slots 0 --secret-file "$SCRATCH/secret"
        kill $! && { wait $! || true; }
        [ "$(aggregates)" = "$wanted" ] || die "$SOURCE: the aggregates differ from those of a copy"
        awk -v name="${SOURCE##*/}" -v source="$(du -sb "$SOURCE" | cut -f1)" \
            -v rest="$(du -sb --exclude={results,partials,aggregate} "$OUT/work" | cut -f1)" \
            'BEGIN { printf "%-20s %6.1f MB; the workspace less its results %4d kB, %.2f%%\n", name, source / 1e6, rest / 1e3, 100 * rest / source }'
    done
}

# The start is the ingest of a tar with one member.
headers() {
    local start kind
    python3 ../make_tar.py bz2 1 >"$SCRATCH/one.tar"
    start=$(SOURCE=$SCRATCH/one.tar median ingest)
    make_data "bz2-$MEMBERS.tar" python3 ../make_tar.py bz2 "$MEMBERS"
    python3 ../make_tar.py holes "$MEMBERS" >"$SCRATCH/holes-$MEMBERS.tar"
    for SOURCE in "$BENCH_DATA/bz2-$MEMBERS.tar" "$SCRATCH/holes-$MEMBERS.tar"; do
        kind=${SOURCE##*/}
        alternate "ingest $kind" true ingest tar_t
        ratio "less a start of $start s" "$(middle <"$SCRATCH/times.ingest" | awk -v start="$start" '{ print $1 - start }')" \
            tar_t "$(middle <"$SCRATCH/times.tar_t")"
    done
}

members() {
    make_data "bz2-$MEMBERS.tar" python3 ../make_tar.py bz2 "$MEMBERS"
    SOURCE=$BENCH_DATA/bz2-$MEMBERS.tar alternate "$MEMBERS .bz2 members" aggregates no_copy copying
}

real_members() {
    make_data short-members.tar compress_members "$BENCH_DATA/short.tar"
    SOURCE=$BENCH_DATA/short-members.tar alternate "real .bz2 members" aggregates no_copy copying
}

blocks() { SOURCE=$BENCH_DATA/short.tar.bz2 alternate .tar.bz2 aggregates no_copy copying; }

make_data short.tar short_tar
make_data short.tar.bz2 lbzip2 -9 -c "$BENCH_DATA/short.tar"
begin
parts room headers members real_members blocks
