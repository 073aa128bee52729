#!/usr/bin/env bash
# What a small run costs: threads beside Spark on this machine, and beside `status`, in alternating runs.
BENCH_RUNS=${BENCH_RUNS:-11}
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"
mkdir "$SCRATCH/one"
echo "a 1" >"$SCRATCH/one/a"

example() { tarmill run examples/sample.tar.bz2 "$OUT/work" @examples/five-outputs.args "$@" -- python3 examples/analyse.py {}; }
example_on_Spark() { example --master 'local[*]'; }
one_file() { tarmill run "$SCRATCH/one" "$OUT/work" --stdout n --reduce n=sum -- cat; }
status() { tarmill status "$SCRATCH/done"; }

begin
clean
# The first run of each kind makes its class archive.
example_on_Spark 2>/dev/null
tarmill run "$SCRATCH/one" "$SCRATCH/done" -- cat 2>/dev/null
for ((round = 0; round < BENCH_RUNS; round++)); do
    for command in example example_on_Spark one_file status; do
        clean
        seconds "$command" >>"$SCRATCH/times.$command"
    done
done
ratio "the example" "$(middle <"$SCRATCH/times.example")" Spark "$(middle <"$SCRATCH/times.example_on_Spark")"
ratio "one file" "$(middle <"$SCRATCH/times.one_file")" status "$(middle <"$SCRATCH/times.status")"
