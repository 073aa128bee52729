#!/usr/bin/env bash
# Ingest of the Linux archive to a local disk, to MinIO and to HDFS. The servers share this machine's cores and disk.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
need lbzip2 mvn python3
make_linux_tar_bz2
begin

start_hdfs() {
    local hadoop jars
    hadoop=$(sed -n 's|.*<hadoop.version>\(.*\)</.*|\1|p' "$ROOT/pom.xml")
    for artifact in "org.apache.hadoop:hadoop-client-minicluster:$hadoop" org.junit.jupiter:junit-jupiter-api:5.14.5; do
        (cd "$ROOT" && mvn -B -q -N dependency:copy "-Dartifact=$artifact" "-DoutputDirectory=$SCRATCH/jars" >&2)
    done
    jars=("$ROOT"/cli/target/dist/*/jars)
    java -cp "${jars[0]}/*:$SCRATCH/jars/*" "$ROOT/bench/programs/Hdfs.java" "$SCRATCH/hdfs" >"$SCRATCH/address" 2>/dev/null &
    until HDFS=$(grep '^hdfs://' "$SCRATCH/address"); do
        kill -0 $! || die "HDFS did not start"
        sleep 1
    done
}

# into ROOT OPTIONS...: each run has a workspace of its own.
into() { tarmill ingest "$BENCH_DATA/linux.tar.bz2" "$1/work$(date +%N)" "${@:2}"; }

echo "local disk  $(median into "$OUT") s, $(find "$OUT" -type f | wc -l) files"
start_minio
echo "MinIO       $(median into s3a://bench/runs "${S3[@]}") s, $(($(minio_objects runs) / BENCH_RUNS)) objects"
start_hdfs
echo "HDFS        $(median into "$HDFS") s"
