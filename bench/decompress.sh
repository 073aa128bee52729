#!/usr/bin/env bash
# `tarmill decompress` against lbzip2, whole process, on several kinds of data or on the .bz2 files given.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need lbzip2 python3

xml() {
    python3 - <<'PYTHON'
import random, sys
random.seed(1)
words = ["".join(random.choices("etaoinshrdlucmfwyp", k=random.randint(2, 10))) for _ in range(30000)]
common = random.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=1000000)
for page in range(2700000):
    text = " ".join(random.choices(common, k=40))
    sys.stdout.write(f'  <page id="{page}" time="{random.getrandbits(31)}">\n    <title>{random.choice(words)}</title>\n'
                     f"    <text>{text}</text>\n  </page>\n")
PYTHON
}
# head ends the writer early, which is no failure.
binaries() { { find /usr/lib /usr/bin -type f \( -name '*.so*' -o -perm -u+x \) -exec cat {} + 2>/dev/null || true; } | head -c 500000000; }
incompressible() { head -c 300000000 /dev/urandom; }
repetitive() { { yes 'GET /index.html 200 - the same line, over and over' || true; } | head -c 500000000; }
zeros() { head -c 10000000000 /dev/zero; }
compressed() { "$1" | lbzip2 -9; }

files=("$@")
if [ $# -eq 0 ]; then
    make_linux_tar_bz2
    files=("$BENCH_DATA/linux.tar.bz2")
    for kind in xml binaries incompressible repetitive zeros; do
        make_data "$kind.bz2" compressed "$kind"
        files+=("$BENCH_DATA/$kind.bz2")
    done
fi

begin
for file in "${files[@]}"; do
    cmp <(tarmill decompress "$file") <(lbzip2 -dc "$file") || die "tarmill and lbzip2 disagree on $file"
    ours=$(median tarmill decompress "$file")
    theirs=$(median lbzip2 -dc "$file")
    ratio "$(basename "$file")" "$ours" "lbzip2 -dc" "$theirs"
done
