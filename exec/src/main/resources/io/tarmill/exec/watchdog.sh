# shellcheck shell=sh
# Arguments: the table of sessions (a line for each slot), then the scratch folders, the one on disk first.
# Descriptor 3 is a pipe that only the JVM can write to, so reading it ends when the JVM does.
# Descriptor 4 is the table, which can so be read even if the scratch has been removed.
exec >/dev/null 2>&1
table=$1
shift
trap 'again=yes; echo >"$table.signalled"' HUP INT TERM USR1 USR2
again=yes
while [ -n "$again" ]; do
    again=
    read -r _ <&3
done
trap '' HUP INT TERM USR1 USR2

leaders=
slot=0
while read -r leader; do
    slot=$((slot + 1))
    if [ "$leader" = -1 ]; then
        # The JVM died while starting this slot's program, which is known only by its environment.
        sleep 1
        leader=$(grep -lzxF "TARMILL_SLOT_DIR=$1/$slot/kept" /proc/[0-9]*/environ | cut -d/ -f3 | tr '\n' ' ')
    fi
    [ "$leader" = 0 ] || leaders="$leaders $leader"
done <&4

# Prints each process's id, state, parent, group and session.
processes() {
    if [ -e /proc/self/stat ]; then
        cat /proc/[0-9]*/stat | LC_ALL=C sed 's/ (.*) / /'
    else
        ps -A -o pid=,state=,ppid=,pgid=
    fi
}

for _ in 1 2 3 4 5 6 7 8 9 10; do
    tree=$(processes | awk -v leaders="$leaders" '
        BEGIN { n = split(leaders, list); for (i = 1; i <= n; i++) member[list[i]] = 1 }
        $2 !~ /^Z/ { parent[$1] = $3; group[$1] = $4; session[$1] = $5 }
        END {
            do {
                grew = 0
                for (p in parent)
                    if (!(p in shown) && (p in member || parent[p] in member || group[p] in member || session[p] in member)) {
                        member[p] = shown[p] = grew = 1
                        print p
                    }
            } while (grew)
        }')
    for leader in $leaders; do kill -s KILL -- "-$leader"; done
    [ -n "$tree" ] || break
    for process in $tree; do kill -s KILL "$process"; done
done

chmod -R u+rwx "$@"
rm -rf "$@"
