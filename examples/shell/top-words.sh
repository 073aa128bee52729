#!/bin/sh
# Usage: top-words.sh FILE. Writes the five commonest words to top.txt, and prints the number of lines.
set -eu
export LC_ALL=C

lines=$(wc -l <"$1")
tr -cs '[:alpha:]' '\n' <"$1" | tr '[:upper:]' '[:lower:]' | grep . |
    sort | uniq -c | sort -k1,1nr -k2 | awk 'NR <= 5 { print $2, $1 }' >top.txt
echo "lines $((lines))"
