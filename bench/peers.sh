#!/usr/bin/env bash
# tarmill beside the usual glue, in alternating runs, with default options. Arguments choose among the parts.
#   CORPUS   short (Debian's sagemath-doc, the default) or linux
#   PYTHON   an interpreter that has Dask, rapidgzip and, for the part ray_job, Ray Data. That part needs root
#   BASELINE the launcher of another build, for the parts python_baseline and sh_baseline
# Each peer is also the independent computation that tarmill's results must equal.
BENCH_RUNS=${BENCH_RUNS:-5}
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need lbzip2 pigz zstd
cd "$ROOT/bench/programs"
export LC_ALL=C PYTHONDONTWRITEBYTECODE=1
HERE=$PWD
PYTHON=${PYTHON:-python3}
CORPUS=${CORPUS:-short}
TAR=$BENCH_DATA/$CORPUS.tar
JOB=(--output 'a={}.a' --output 'b={}.b' --output 'c={}.c' --output 'd={}.d' --output 'e={}.e' --reduce a=sum --reduce b=concat)

# Each of these leaves its results in $OUT.
run() { tarmill run "$TAR.bz2" "$OUT/work" "${JOB[@]}" "$@"; }
glue() (
    mkdir "$OUT/tree" && cd "$OUT/tree"
    lbzip2 -dc "$TAR.bz2" | tar -x
    "$@"
    sed 's/$/.a/' "$SCRATCH/names" | xargs -d '\n' cat |
        awk '{ v = $NF; sub(/ [^ ]*$/, ""); n[$0] += v } END { for (k in n) printf "%s\t%d\n", k, n[k] }' | sort >../a
    sed 's/$/.b/' "$SCRATCH/names" | xargs -d '\n' cat >../b
)
ingest() { tarmill ingest "$TAR.$SUFFIX" "$OUT/work"; }
unpack() { "$@" "$TAR.$SUFFIX" | tar -x -C "$OUT"; }
with_python() { run --python five:five --python-exe "$PYTHON"; }
with_sh() { run -- sh five.sh {}; }
with_batch() { run --batch 100 -- sh five.sh; }
baseline_python() { TARMILL=${BASELINE:?} with_python; }
baseline_sh() { TARMILL=${BASELINE:?} with_sh; }
Pool() { glue "$PYTHON" "$HERE/five.py" "$SCRATCH/names"; }
Dask() { glue "$PYTHON" "$HERE/five_dask.py" "$SCRATCH/names"; }
xargs_n1() { glue xargs -a "$SCRATCH/names" -d '\n' -n 1 -P "$CORES" sh "$HERE/five.sh"; }
xargs_n100() { glue xargs -a "$SCRATCH/names" -d '\n' -n 100 -P "$CORES" sh "$HERE/five.sh"; }
GNU_parallel() { glue parallel -a "$SCRATCH/names" sh "$HERE/five.sh"; }
in_memory() {
    tarmill run "$TAR.${SUFFIX:-bz2}" "$OUT/work" --python five_values:five --python-exe "$PYTHON" --in-memory --returns a,b,c,d,e \
        --reduce a=sum --reduce b=concat
}
with_values() (
    mkdir "$OUT/tree" && cd "$OUT/tree"
    "${DECODER:-lbzip2}" -dc "$TAR.${SUFFIX:-bz2}" | tar -x
    "${@:2}" "$PYTHON" "$HERE/five_values.py" "$1" "$SCRATCH/names" "$OUT"
)
Pool_values() { with_values Pool; }
Dask_values() { with_values Dask; }
# Ray listens on every interface and asks the outside for its address, so it gets a network of its own.
Ray_values() { RAY_USAGE_STATS_ENABLED=0 with_values Ray unshare -n sh -c 'ip link set lo up && exec "$@"' sh; }
empty_function() { tarmill run "$FILE" "$OUT/work" --python five_values:nothing --python-exe "$PYTHON" --in-memory; }
imap() { "$PYTHON" tar_imap.py "$FILE" "${1:-1}" >"$OUT/count"; }
imap_in_chunks() { imap 256; }
lbzip2_tar() { unpack lbzip2 -dc; }
pigz_tar() { unpack pigz -dc; }
rapidgzip_tar() { unpack "$PYTHON" -c 'import sys, rapidgzip; sys.exit(rapidgzip.cli())' -dc; }
zstd_tar() { unpack zstd -dc; }
decompress() { tarmill decompress "$FILE"; }
lbzip2_dc() { lbzip2 -dc "$FILE"; }

aggregates() { if [ -d "$OUT/work" ]; then cat "$OUT"/work/jobs/main/aggregate/{a,b}; else cat "$OUT"/{a,b}; fi; }
files() {
    if [ -d "$OUT/work" ]; then
        tarmill export "$OUT/work" - --inputs 2>/dev/null | tar -xO
    else
        (cd "$OUT" && xargs -a "$SCRATCH/names" -d '\n' cat)
    fi
}
stdout() { "$command"; }
count() { if [ -d "$OUT/work" ]; then tarmill status "$OUT/work" --json | field 'done'; else cat "$OUT/count"; fi; }

python_job() { alternate --python aggregates with_python Pool; }
dask_job() { alternate --python aggregates with_python Dask; }
values_job() { alternate --in-memory aggregates in_memory Pool_values Dask_values; }
gz_job() { SUFFIX=gz DECODER=pigz alternate '--in-memory, .tar.gz' aggregates in_memory Pool_values; }
zst_job() { SUFFIX=zst DECODER=zstd alternate '--in-memory, .tar.zst' aggregates in_memory Pool_values; }
ray_job() { alternate --in-memory aggregates in_memory Ray_values; }
tiny_members() {
    make_data plain-1000000.tar python3 ../make_tar.py plain 1000000
    FILE=$BENCH_DATA/plain-1000000.tar alternate '1,000,000 members' count empty_function imap imap_in_chunks
}
sh_job() { alternate sh aggregates with_sh xargs_n1; }
python_baseline() { alternate --python aggregates with_python baseline_python Pool; }
sh_baseline() { alternate sh aggregates with_sh baseline_sh xargs_n1; }
batch_job() { alternate '--batch 100' aggregates with_batch xargs_n100; }
parallel_job() { alternate sh aggregates with_sh GNU_parallel; }
bz2() { SUFFIX=bz2 alternate 'ingest .tar.bz2' files ingest lbzip2_tar; }
gz() { SUFFIX=gz alternate 'ingest .tar.gz' files ingest pigz_tar rapidgzip_tar; }
zst() { SUFFIX=zst alternate 'ingest .tar.zst' files ingest zstd_tar; }
decoding() { FILE=$TAR.bz2 alternate decompress stdout decompress lbzip2_dc; }

random_bytes() { head -c 300000000 /dev/urandom | lbzip2 -9; }
noise() {
    make_data incompressible.bz2 random_bytes
    FILE=$BENCH_DATA/incompressible.bz2 alternate 'decompress, random' stdout decompress lbzip2_dc
}

if [ "$CORPUS" = linux ]; then make_linux_tar; else make_data short.tar short_tar; fi
make_data "$CORPUS.tar.bz2" lbzip2 -9 -c "$TAR"
make_data "$CORPUS.tar.gz" pigz -c "$TAR"
make_data "$CORPUS.tar.zst" zstd -qc "$TAR"
# The peers are given the list of files for nothing.
python3 -c 'import sys, tarfile
for member in tarfile.open(sys.argv[1]):
    if member.isfile() or member.islnk():
        print(member.name.removeprefix("./"))' "$TAR" >"$SCRATCH/names"
begin
lscpu | grep -E '^(Model name|L[123])' | tr -s ' '
parts python_job dask_job values_job gz_job zst_job tiny_members sh_job batch_job bz2 gz zst decoding noise
