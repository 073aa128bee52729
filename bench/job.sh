#!/usr/bin/env bash
# The whole job on the Linux archive, five outputs a file, from archive to aggregates, beside the usual glue.
# Each peer is also the independent computation that the aggregates must equal. Arguments choose among the parts.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need lbzip2 parallel python3
cd "$ROOT/bench/programs"
export LC_ALL=C PYTHONDONTWRITEBYTECODE=1
HERE=$PWD
LINUX=$BENCH_DATA/linux.tar.bz2
JOB=(--output 'a={}.a' --output 'b={}.b' --output 'c={}.c' --output 'd={}.d' --output 'e={}.e' --reduce a=sum --reduce b=concat)

ours() {
    local archive=$1
    shift
    tarmill run "$archive" "$OUT/work" "${JOB[@]}" "$@"
}

# glue COMMAND...: unpacks, has COMMAND work through the names in ../names, and folds a and b.
glue() (
    mkdir "$OUT/tree" && cd "$OUT/tree"
    lbzip2 -dc "$LINUX" | tar -x
    "$@"
    sed 's/$/.a/' "$SCRATCH/names" | xargs -d '\n' cat | awk '{ n[$1] += $2 } END { for (k in n) printf "%s\t%d\n", k, n[k] }' | sort >../a
    sed 's/$/.b/' "$SCRATCH/names" | xargs -d '\n' cat >../b
)

keep_ours() { cat "$OUT"/work/jobs/main/aggregate/{a,b} >"$SCRATCH/ours"; }
agree() { cat "$OUT"/{a,b} | cmp - "$SCRATCH/ours" || die "the aggregates differ from those of $1"; }

# against LABEL OUR_SECONDS PEER_NAME PEER...
against() {
    local theirs
    theirs=$(median glue "${@:4}")
    agree "$3"
    ratio "$1" "$2" "$3" "$theirs"
}

time_sh() {
    [ -n "${SH_SECONDS:-}" ] || SH_SECONDS=$(median ours "$LINUX" -- sh five.sh {})
    [ -f "$SCRATCH/sh" ] || { keep_ours && cp "$SCRATCH/ours" "$SCRATCH/sh"; }
    cp "$SCRATCH/sh" "$SCRATCH/ours"
}

with_xargs() {
    time_sh
    against "sh" "$SH_SECONDS" "lbzip2 | tar x; xargs -P" xargs -a "$SCRATCH/names" -d '\n' -n 1 -P "$CORES" sh "$HERE/five.sh"
}

with_parallel() {
    time_sh
    against "sh" "$SH_SECONDS" "lbzip2 | tar x; parallel" parallel -a "$SCRATCH/names" sh "$HERE/five.sh"
}

with_python() {
    local time
    time=$(median ours "$LINUX" --python five:five)
    keep_ours
    against "--python" "$time" "lbzip2 | tar x; Pool" python3 "$HERE/five.py" "$SCRATCH/names"
    clean
    time=$(seconds ours "$BENCH_DATA/linux-members.tar" --python five:five)
    cat "$OUT"/work/jobs/main/aggregate/{a,b} | cmp - "$SCRATCH/ours" || die "the two archives give other aggregates"
    echo "--python, .bz2 members   tarmill $time s, with the same aggregates"
}

forecast() {
    local start
    start=$(date +%s.%N)
    tarmill try "$LINUX" "${JOB[@]}" -- sh five.sh {} | sed -n '/^Forecast/,$p'
    echo "try answered in $(since "$start") s"
}

# The function fails on every Makefile, is mended, and must then run on exactly those.
retry() (
    clean
    cd "$OUT"
    cp "$HERE/five.py" .
    printf 'from five import five\ndef run(path):\n    assert not path.endswith("/Makefile"), path\n    five(path)\n' >picky.py
    ours "$LINUX" --python picky:run 2>/dev/null && die "no file failed"
    grep '/Makefile$' "$SCRATCH/names" >expected
    tarmill ls work --state failed | cmp - expected || die "other files are flagged than failed"
    printf 'from five import five\ndef run(path):\n    open("%s/ran", "a").write(path + "\\n")\n    five(path)\n' "$OUT" >picky.py
    tarmill retry work 2>/dev/null
    sort ran | cmp - <(sort expected) || die "retry ran other files than had failed"
    echo "exactly the $(wc -l <expected) failing files were flagged, and retry ran exactly those"
)

make_linux_tar_bz2
make_linux_members_tar
# The peers are given the list of files for nothing.
tar -tvf "$BENCH_DATA/linux.tar" | awk '/^[-h]/ { print $6 }' >"$SCRATCH/names"
begin
parts with_xargs with_parallel with_python forecast retry
