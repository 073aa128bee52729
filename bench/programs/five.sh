#!/bin/sh
# A small program with five outputs, written beside its input. It starts no other process.
first=
read -r first <"$1"
suffix=${1##*/}
suffix=${suffix##*.}
printf '%s 1\n' "x$suffix" >"$1.a"
printf '%s\n' "$1" >"$1.b"
printf 'first %s\n' "${#first}" >"$1.c"
printf '%s\n' "${1%/*}" >"$1.d"
printf 'path %s\n' "${#1}" >"$1.e"
