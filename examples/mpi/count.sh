#!/bin/sh
# Usage: count.sh FILE. Compiles count.c for the slot's first file, and runs it on the CPUs that one file has.
set -eu

program=${TARMILL_SLOT_DIR:-.}/count
if [ ! -x "$program" ]; then
    mpicc -O2 -o "$program.new" "$(dirname "$0")/count.c"
    mv "$program.new" "$program"
fi
exec mpirun -np "${TARMILL_CPUS:-2}" "$program" "$1"
