# shellcheck shell=sh
# The start of what a container's shell reads. A line for each program follows. Descriptor 9 takes the replies.
exec >/dev/null 2>&1
# A scheduler signals every process, and this one has to tell how the program has ended.
trap : HUP INT TERM USR1 USR2
# A program gets a session of its own, or else a process group, which only bash makes without a terminal.
tarmill_setsid=$(command -v setsid) || set -m

# In a subshell whose descriptors are in place: says its id plus 1000, and becomes the program. Arguments: its folder,
# its standard input, and its words.
tarmill_become() {
    cd -P /proc/self && echo $((1000 + ${PWD##*/})) >&9 && cd "$1" || exit 126
    unset OLDPWD
    exec 9>&- <"$2"
    shift 2
    case $1 in
    */*) ;;
    *) command -v "$1" >/dev/null || { tarmill_first=./$1; shift; set -- "$tarmill_first" "$@"; } ;;
    esac
    exec ${tarmill_setsid:+"$tarmill_setsid"} "$@"
}

if [ -n "$tarmill_setsid${BASH_VERSION-}" ]; then echo $$ >&9; else echo 0 >&9; fi
