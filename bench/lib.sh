# shellcheck shell=bash
# What the benchmarks share: the data, and timing side by side. Source it; do not run it.
#   BENCH_DATA   where the data is kept (default target/bench-data)
#   BENCH_RUNS   runs of each command, of which the median counts (default 3)
#   TARMILL      the launcher to time (default bin/tarmill)
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BENCH_DATA=${BENCH_DATA:-$ROOT/target/bench-data}
BENCH_RUNS=${BENCH_RUNS:-3}
LINUX_SOURCE=${LINUX_SOURCE:-/usr/src/linux-source-6.1.tar.xz}
CORES=$(getconf _NPROCESSORS_ONLN)
mkdir -p "$BENCH_DATA"
BENCH_DATA=$(cd "$BENCH_DATA" && pwd)
SCRATCH=$(mktemp -d "$BENCH_DATA/scratch.XXXXXX")
OUT=$SCRATCH/out
trap finish EXIT

# Ends the background jobs that this script started, and removes its files.
finish() {
    local job
    for job in $(jobs -p); do
        kill "$job" 2>/dev/null || true
    done
    wait
    rm -rf "$SCRATCH"
}

tarmill() { "${TARMILL:-$ROOT/bin/tarmill}" "$@"; }

die() {
    echo "bench: $*" >&2
    exit 1
}

need() {
    local program
    for program in "$@"; do
        command -v "$program" >/dev/null || die "install $program first"
    done
}

# make_data NAME COMMAND...: keeps what COMMAND prints as $BENCH_DATA/NAME, unless that is there already.
make_data() {
    local name=$1
    shift
    [ -f "$BENCH_DATA/$name" ] && return
    echo "making $name" >&2
    "$@" >"$SCRATCH/$name"
    mv "$SCRATCH/$name" "$BENCH_DATA/$name"
}

make_linux_tar() {
    [ -f "$BENCH_DATA/linux.tar" ] || [ -f "$LINUX_SOURCE" ] ||
        die "install Debian's linux-source-6.1, or set LINUX_SOURCE to a .tar.xz"
    make_data linux.tar xz -dc "$LINUX_SOURCE"
}

make_linux_tar_bz2() {
    make_linux_tar
    make_data linux.tar.bz2 lbzip2 -9 -c "$BENCH_DATA/linux.tar"
}

# Debian's sagemath-doc, without its 77,000 hard links.
short_tar() (
    cd "$SCRATCH" && apt-get download -qq sagemath-doc
    dpkg --fsys-tarfile sagemath-doc_*.deb | python3 -c 'import sys, tarfile
with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as old, tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as new:
    for member in filter(tarfile.TarInfo.isfile, old):
        new.addfile(member, old.extractfile(member))'
)

# The same files in the same order, each compressed by itself.
make_linux_members_tar() {
    make_linux_tar
    make_data linux-members.tar compress_members "$BENCH_DATA/linux.tar"
}

compress_members() {
    local tree=$SCRATCH/members
    mkdir "$tree"
    tar -xf "$1" -C "$tree"
    (cd "$tree" && find . -type f -print0 | xargs -0 -n 200 -P "$CORES" bzip2 -9 -f)
    tar -tf "$1" | while IFS= read -r name; do
        if [ -f "$tree/$name.bz2" ]; then printf '%s.bz2\n' "$name"; fi
    done | tar -cf - -C "$tree" -T -
    rm -rf "$tree"
}

# seconds COMMAND...: prints the wall time of one run. The command's output is shown only if it fails.
seconds() {
    local TIMEFORMAT=%R
    { time "$@" >/dev/null 2>"$SCRATCH/stderr"; } 2>&1 || die "$* failed: $(tail -n 5 "$SCRATCH/stderr")"
}

# Empties $OUT, where a timed command may write.
clean() {
    rm -rf "$OUT"
    mkdir "$OUT"
    sync
}

# median COMMAND...: prints the median wall time of BENCH_RUNS runs, each after a `clean` that is not timed.
median() {
    local run
    for ((run = 0; run < BENCH_RUNS; run++)); do
        clean
        seconds "$@"
    done | middle
}

middle() { sort -n | awk '{ times[NR] = $1 } END { print times[int((NR + 1) / 2)] }'; }

# ratio LABEL OUR_SECONDS PEER PEER_SECONDS
ratio() {
    awk -v label="$1" -v ours="$2" -v peer="$3" -v theirs="$4" 'BEGIN {
        printf "%-24s tarmill %7.2f s   %-30s %7.2f s   %5.2f times as fast\n", label, ours, peer, theirs, theirs / ours
    }'
}

# alternate LABEL RESULT OURS PEER...: times each in turn. After the first round, RESULT must print the same for all.
alternate() {
    local label=$1 result=$2 round command
    shift 2
    rm -f "$SCRATCH"/times.* "$SCRATCH/sums"
    for ((round = 0; round < BENCH_RUNS; round++)); do
        for command in "$@"; do
            clean
            seconds "$command" >>"$SCRATCH/times.$command"
            [ $round -gt 0 ] || "$result" | cksum >>"$SCRATCH/sums"
        done
        [ "$(sort -u "$SCRATCH/sums" | wc -l)" = 1 ] || die "$label: the results differ among $*"
    done
    for command in "${@:2}"; do
        ratio "$label" "$(middle <"$SCRATCH/times.$1")" "$command" "$(middle <"$SCRATCH/times.$command")"
    done
}

# field NAME: prints one top-level field of the JSON on stdin.
field() { python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"; }

# since START: the seconds from a time that `date +%s.%N` gave.
since() { awk -v start="$1" -v now="$(date +%s.%N)" 'BEGIN { printf "%.1f", now - start }'; }

free_address() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print("%s:%d" % s.getsockname())'
}

# Starts nginx on loopback, and sets WEB to the address at which it serves $BENCH_DATA. /loop redirects to itself, and
# /slow/ serves the same at 500 kB a second on each connection. Any name below /any/ is a file, and is logged in $SCRATCH/any.log.
start_nginx() {
    need nginx curl
    WEB=http://$(free_address)
    local kind
    {
        echo "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; sendfile on;"
        for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path temp;"; done
        echo "server { listen ${WEB#http://}; root '$BENCH_DATA'; location = /loop { return 302 /loop; }"
        echo "location /any/ { access_log any.log; return 200 1; }"
        echo "location /slow/ { alias '$BENCH_DATA/'; limit_rate 500k; } } }"
    } >"$SCRATCH/nginx.conf"
    nginx -p "$SCRATCH" -c nginx.conf -e stderr &
    export no_proxy=127.0.0.1
    curl -fso /dev/null --retry 30 --retry-delay 1 --retry-all-errors "$WEB/loop" || die "nginx did not start"
}

# Starts MinIO on loopback, with the bucket "bench" in $SCRATCH/minio, and sets S3 to the options that reach it.
start_minio() {
    need minio curl
    local address
    address=$(free_address)
    mkdir -p "$SCRATCH/minio/bench"
    MINIO_UPDATE=off MINIO_BROWSER=off MINIO_ROOT_USER=bench MINIO_ROOT_PASSWORD=bench-secret \
        minio --certs-dir "$SCRATCH/certs" server --address "$address" "$SCRATCH/minio" >/dev/null 2>&1 &
    curl -fs --retry 30 --retry-delay 1 --retry-all-errors "http://$address/minio/health/cluster" || die "MinIO did not start"
    export AWS_EC2_METADATA_DISABLED=true
    # shellcheck disable=SC2034 # For the scripts that call this.
    S3=(--conf "fs.s3a.endpoint=http://$address" --conf fs.s3a.endpoint.region=us-east-1
        --conf fs.s3a.access.key=bench --conf fs.s3a.secret.key=bench-secret
        --conf fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider)
}

# minio_objects PREFIX: MinIO keeps one xl.meta for each object.
minio_objects() { find "$SCRATCH/minio/bench/$1" -name xl.meta | wc -l; }

# parts DEFAULT... : runs the functions named on the script's command line ($PARTS), or else those given here.
parts() {
    local part
    for part in ${PARTS:-$*}; do
        "$part"
    done
}
PARTS=$*

# The first run may build tarmill and record its classes, which is not to be timed.
begin() {
    tarmill try "$ROOT/examples/sample.tar.bz2" --sample 1 -- true >/dev/null 2>&1
    echo "$CORES cores, $(uname -sm), ${RUNS_SHOWN:-median of} $BENCH_RUNS"
}
