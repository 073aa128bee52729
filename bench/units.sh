#!/usr/bin/env bash
# Parts and rows against GNU parallel, and groups against the same files without. Parts: split rows sweep groups
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need python3 lbzip2 parallel

same_sum() { cmp -s "$SCRATCH/ours" "$SCRATCH/theirs" || die "the sums differ"; }
add_up() { awk '{ sum += $2 } END { printf "n\t%.0f\n", sum }' >"$SCRATCH/theirs"; }
keep_sum() { cp "$OUT/work/jobs/main/aggregate/n" "$SCRATCH/ours"; }

# Each line of the Linux sources as a JSON object, up to 2 GB.
json_lines() {
    python3 - "$BENCH_DATA/linux.tar" <<'PYTHON' | lbzip2 -9
import json, sys, tarfile
left = 2 * 10**9
with tarfile.open(sys.argv[1]) as tar:
    for member in filter(tarfile.TarInfo.isfile, tar):
        for number, line in enumerate(tar.extractfile(member)):
            left -= sys.stdout.write(json.dumps({"line": number, "text": line.decode("latin-1")}) + "\n")
        if left < 0:
            break
PYTHON
}

# shellcheck disable=SC2016 # For the shells that run it.
COUNT='echo n $(grep -c struct)'

split_ours() {
    TARMILL_JAVA_OPTS=-Xmx512m tarmill run "$BENCH_DATA/lines.jsonl.bz2" "$OUT/work" --split 32M \
        --stdin --stdout n --reduce n=sum --shell -- "$COUNT"
    keep_sum
}
split_theirs() { lbzip2 -dc "$BENCH_DATA/lines.jsonl.bz2" | parallel --pipe --block 32M "$COUNT" | add_up; }

split() {
    make_linux_tar
    make_data lines.jsonl.bz2 json_lines
    ratio "2 GB in parts" "$(median split_ours)" "lbzip2 | parallel --pipe" "$(median split_theirs)"
    same_sum
}

rows_ours() {
    tarmill run "$SCRATCH/sweep.csv" "$OUT/work" --rows --stdout n --reduce n=sum -- printf 'n %s%s\n' '{alpha}' '{seed}'
    keep_sum
}
rows_theirs() { parallel -q --colsep , --header : printf 'n %s%s\n' '{alpha}' '{seed}' <"$SCRATCH/sweep.csv" | add_up; }

rows() {
    printf '%s\n' alpha,seed {1..1000},{1..100} >"$SCRATCH/sweep.csv"
    ratio "100,000 rows" "$(median rows_ours)" "parallel --colsep --header" "$(median rows_theirs)"
    same_sum
}

# The same rows with ten values each: as a table, and as a sample sheet.
sweep() {
    local key
    printf '%s\n' alpha,seed {1..1000},{1..100} >"$SCRATCH/sweep.csv"
    echo 'def f(name, data, k): return k' >"$SCRATCH/swept.py"
    for key in '' alpha,seed; do
        echo "100,000 rows times 10 values in a 1 GB heap${key:+, with --key}: $(TARMILL_JAVA_OPTS=-Xmx1g median tarmill run \
            "$SCRATCH/sweep.csv" "$OUT/work" --rows ${key:+--key $key} --param k=1..10 --in-memory \
            --python "$SCRATCH/swept.py:f" --reduce result=sum) s"
        [ "$(cut -f 2 "$OUT/work/jobs/main/aggregate/result")" = 5500000 ] || die "the sum is wrong"
    done
}

# All first members, and then all second ones in another order.
pairs_tar() {
    python3 - <<'PYTHON'
import io, random, sys, tarfile
numbers = list(range(250_000))
with tarfile.open(fileobj=sys.stdout.buffer, mode="w|", format=tarfile.GNU_FORMAT) as tar:
    for kind in ("left", "right"):
        for number in numbers:
            data = f"n {number}\n".encode() * 20
            member = tarfile.TarInfo(f"{number // 1000}/{number}.{kind}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
            tar.members.clear()
        random.Random(1).shuffle(numbers)
PYTHON
}

pairs() {
    TARMILL_JAVA_OPTS=-Xmx1g tarmill run "$BENCH_DATA/pairs.tar" "$OUT/work" "$@" --stdout n --reduce n=sum -- cat
    keep_sum
}

groups() {
    make_data pairs.tar pairs_tar
    local alone
    alone=$(median pairs)
    mv "$SCRATCH/ours" "$SCRATCH/theirs"
    ratio "250,000 pairs" "$(median pairs --group-by stem --group-size 2)" "500,000 files alone" "$alone"
    same_sum
}

begin
parts split rows sweep groups
