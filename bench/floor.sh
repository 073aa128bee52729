#!/usr/bin/env bash
# The least that one attempt can cost on this machine: its system calls, made from C.
BENCH_RUNS=${BENCH_RUNS:-5}
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need gcc
gcc -O2 -o "$SCRATCH/floor" "$ROOT/bench/programs/floor.c"

# As many files as the short corpus has, of its mean size.
for ((round = 0; round < BENCH_RUNS; round++)); do
    clean
    "$SCRATCH/floor" "$OUT" 13170 30000
done >"$SCRATCH/times"
head -n 6 "$SCRATCH/times" | cut -c 1-28 | while IFS= read -r step; do
    printf '%s %5d us\n' "$step" "$(grep -F "$step" "$SCRATCH/times" | cut -c 29-34 | middle)"
done
