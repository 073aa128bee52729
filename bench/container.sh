#!/usr/bin/env bash
# Short files in a container: beside the same without one, and beside a start of Apptainer for each. Needs a static busybox.
#   FILES   how many (default 2000)
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need apptainer busybox python3
FILES=${FILES:-2000}
IMAGE=$SCRATCH/image
export APPTAINER_NO_PRIVS=1

mkdir -p "$IMAGE"/{bin,dev,proc,sys,tmp,etc,var/tmp}
cp "$(command -v busybox)" "$IMAGE/bin"
"$IMAGE/bin/busybox" --install "$IMAGE/bin"
python3 "$ROOT/bench/make_tar.py" plain "$FILES" >"$SCRATCH/in.tar"

# All three run the same binary.
count() { tarmill run "$SCRATCH/in.tar" "$OUT/work" --stdin --stdout n --reduce n=concat "$@"; }
in_container() { count --container "$IMAGE" -- "${PROGRAM[@]}"; }
no_container() { count --env "PATH=$IMAGE/bin" -- "${PROGRAM[@]}"; }
exec_for_each() { count -- apptainer --quiet exec "$IMAGE" "${PROGRAM[@]}"; }
aggregate() { cat "$OUT/work/jobs/main/aggregate/n"; }

without() {
    PROGRAM=(wc -c)
    alternate "$FILES files, wc" aggregate in_container no_container
    PROGRAM=(sh -c 'sort | uniq | gzip | wc -c')
    alternate "$FILES files, a pipeline" aggregate in_container no_container
}

each() {
    PROGRAM=(wc -c)
    BENCH_RUNS=1 alternate "$FILES files, wc" aggregate in_container exec_for_each
}

begin
parts without each
