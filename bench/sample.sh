#!/usr/bin/env bash
# --sample: how often its intervals hold, and what it fetches. And a large file at the end. Arguments choose among the parts.
#   SEEDS, SAMPLE   how many samples are drawn (default 200), and of how many files (default 200)
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need python3
cd "$ROOT/bench/programs"
export PYTHONDONTWRITEBYTECODE=1

# The whole job runs first, for the truth, so that no sample has to call the program.
intervals() {
    local seed code job=(run "$BENCH_DATA/short.tar" "$OUT/work" --no-copy --slots 2 --max-attempts 1 --max-failures 100%
        --python counts:counts --reduce result=sum --quiet)
    make_data short.tar short_tar
    clean
    for ((seed = 0; seed <= ${SEEDS:-200}; seed++)); do
        code=0
        if [ $seed = 0 ]; then
            tarmill "${job[@]}" --sample 100% 2>"$SCRATCH/stderr" || code=$?
        else
            tarmill "${job[@]}" --sample "${SAMPLE:-200}" --seed $seed 2>"$SCRATCH/stderr" || code=$?
        fi
        [ $code -le 1 ] || die "$(cat "$SCRATCH/stderr")"
        cp "$OUT/work/jobs/main/summary.json" "$OUT/$seed.json"
        cp "$OUT/work/jobs/main/sample/result.estimate" "$OUT/$seed.estimate"
    done
    python3 "$ROOT/bench/intervals.py" "$OUT" "${SEEDS:-200}"
}

long_list() {
    local took
    clean
    start_nginx
    seq -f "$WEB/any/%07.0f.txt" 1000000 >"$OUT/list"
    took=$(TARMILL_JAVA_OPTS=-Xmx1g seconds tarmill run "$OUT/list" "$OUT/work" --list --sample 100 -- cat)
    echo "a sample of 100 from 1,000,000 addresses: $took s, and $(wc -l <"$SCRATCH/any.log") requests"
}

# Each file takes a second for each 10,000 bytes.
largest_first() {
    local took
    mkdir "$SCRATCH/uneven"
    head -c 200000 /dev/zero | (cd "$SCRATCH/uneven" && split -b 500 -d -a 3)
    head -c 200000 /dev/zero >"$SCRATCH/uneven/z"
    took=$(median tarmill run "$SCRATCH/uneven" "$OUT/work" --slots 2 --python counts:pause)
    awk -v took="$took" 'BEGIN { printf "400 files of 50 ms and one of 20 s at the end, on two slots: %.1f s, %.0f%% over the ideal\n", took, 5 * took - 100 }'
}

begin
parts intervals long_list largest_first
