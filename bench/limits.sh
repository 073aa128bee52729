#!/usr/bin/env bash
# Passes each limit of docs/limits.md under a cap on heap and time, and shows the refusal. Arguments choose the parts.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need python3 lbzip2 timeout

# capped HEAP SECONDS CODE ARGUMENTS...: tarmill must end in time, with that exit code.
capped() {
    local code=0 start
    start=$(date +%s.%N)
    TARMILL_JAVA_OPTS=-Xmx$1 timeout "$2" "$ROOT/bin/tarmill" "${@:4}" 2>"$SCRATCH/stderr" || code=$?
    [ $code = "$3" ] || die "exit $code instead of $3: $(cat "$SCRATCH/stderr")"
    echo "exit $code after $(since "$start") s in $1: $(grep -E 'failed \(|limit|more than' "$SCRATCH/stderr" | cut -c1-220)"
}

# one_file NAME_EXPRESSION: a pax tar with one empty file.
one_file() {
    python3 -c "import sys, tarfile
with tarfile.open(fileobj=sys.stdout.buffer, mode='w|') as tar: tar.addfile(tarfile.TarInfo($1))"
}

names() {
    clean
    one_file "'d/' * 2048 + 'x'" | capped 128m 30 1 ingest - "$OUT/long"
    one_file "'x' * 256" | capped 128m 30 1 ingest - "$OUT/part"
    { one_file "'x' * (17 << 20)" 2>/dev/null || true; } | capped 128m 30 3 ingest - "$OUT/header"
}

# Lowered from 1 TiB. The member would expand to 10 GB.
size() {
    clean
    head -c 100M /dev/zero | lbzip2 >"$OUT/one"
    for _ in $(seq 100); do cat "$OUT/one"; done >"$OUT/bomb.bz2"
    tar -cf - -C "$OUT" bomb.bz2 | capped 256m 60 1 ingest - "$OUT/work" --max-file-size 1G
}

log() {
    clean
    one_file "'a'" | capped 512m 120 1 run - "$OUT/work" --max-attempts 1 --shell -- 'yes {} | head -c 3G >&2; exit 1'
    echo "  of 3 GiB on stderr, logs prints $(tarmill logs "$OUT/work" a | wc -c) bytes"
}

inputs() {
    clean
    { python3 "$ROOT/bench/make_tar.py" plain 20000001 2>/dev/null || true; } | capped 3g 900 3 ingest - "$OUT/work"
}

begin
parts names size log inputs
