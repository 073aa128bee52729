#!/usr/bin/env bash
# Installs tarmill on one node: as an EMR bootstrap action, as ParallelCluster's OnNodeConfigured script, or by hand.
# It needs neither Java, Spark nor Hadoop, and running it again changes only what differs.
#
#   bootstrap.sh DISTRIBUTION SHA256 [--requirements FILE] [--prefix DIR]
#
# DISTRIBUTION and FILE are s3:// addresses or paths. Under the prefix, /usr/local by default, it makes:
#   bin/tarmill                       the command
#   lib/tarmill/jars/tarmill.jar      the jar for spark-submit
#   lib/tarmill-python/bin/python3    a Python with the requirements, if any are given
set -euo pipefail
umask 022

fail() {
  echo "tarmill bootstrap: $*" >&2
  exit 1
}

usage="usage: bootstrap.sh DISTRIBUTION SHA256 [--requirements FILE] [--prefix DIR]"
[ $# -ge 2 ] || fail "$usage"
distribution=$1
checksum=$(tr 'A-F' 'a-f' <<<"$2")
[[ $checksum =~ ^[0-9a-f]{64}$ ]] || fail "'$2' is not a SHA-256. Give the 64 digits that sha256sum prints."
shift 2
requirements=
prefix=/usr/local
while [ $# -gt 0 ]; do
  case $#:$1 in
  1:*) fail "$usage" ;;
  *:--requirements) requirements=$2 ;;
  *:--prefix) prefix=$2 ;;
  *) fail "there is no option $1; $usage" ;;
  esac
  shift 2
done

# EMR runs this as the user hadoop, who has sudo.
as_owner() { "$@"; }
if ! mkdir -p "$prefix"/{bin,lib} 2>/dev/null || [ ! -w "$prefix/lib" ] || [ ! -w "$prefix/bin" ]; then
  as_owner() { sudo -n "$@"; }
  as_owner mkdir -p "$prefix"/{bin,lib} || fail "cannot write to $prefix, even with sudo. Choose another --prefix."
fi
lib=$(cd "$prefix/lib" && pwd)
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT

fetch() {
  case $1 in
  s3://*) AWS_MAX_ATTEMPTS=${AWS_MAX_ATTEMPTS:-10} aws s3 cp --only-show-errors "$1" "$2" ;;
  *) cp -- "$1" "$2" ;;
  esac || fail "cannot fetch $1. Check the address, and that this node's role may read it."
}

# Each release has a folder of its own, which appears whole or not at all. A run of the former release goes on.
release=$lib/tarmill-${checksum:0:16}
if [ ! -d "$release" ]; then
  fetch "$distribution" "$downloads/tarmill.tar.gz"
  found=$(sha256sum <"$downloads/tarmill.tar.gz")
  [ "${found%% *}" = "$checksum" ] ||
    fail "$distribution has the SHA-256 ${found%% *}, not $checksum. Nothing was installed."
  as_owner rm -rf "$release.part"
  as_owner mkdir -m 755 "$release.part"
  as_owner tar -xzf "$downloads/tarmill.tar.gz" -C "$release.part" --strip-components=1 --no-same-owner
  [ -f "$release.part/jars/tarmill.jar" ] || fail "$distribution is not tarmill-VERSION.tar.gz: it has no tarmill.jar."
  as_owner mv -T "$release.part" "$release"
fi
as_owner ln -sfT "$release" "$lib/tarmill"
as_owner ln -sfT "$lib/tarmill/bin/tarmill" "$prefix/bin/tarmill"

# An environment of its own, because the node's tools depend on the packages of the system's Python.
if [ -n "$requirements" ]; then
  python=$lib/tarmill-python
  fetch "$requirements" "$downloads/requirements.txt"
  if ! cmp -s "$downloads/requirements.txt" "$python/requirements.txt"; then
    as_owner python3 -m venv --system-site-packages "$python"
    as_owner "$python/bin/python3" -m pip install --quiet --disable-pip-version-check -r "$downloads/requirements.txt" ||
      fail "pip could not install $requirements; its messages are above."
    as_owner install -m 644 "$downloads/requirements.txt" "$python"
  fi
fi
echo "tarmill bootstrap: installed in $lib/tarmill" >&2
