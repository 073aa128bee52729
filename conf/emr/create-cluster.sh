#!/usr/bin/env bash
# Uploads tarmill to S3, starts an EMR cluster that installs it on every node, and prints the cluster's id.
#
#   create-cluster.sh tarmill-VERSION.tar.gz s3://BUCKET/FOLDER [options of `aws emr create-cluster`]
#
# REQUIREMENTS names a local requirements.txt to install. The cluster ends itself after an idle hour.
set -euo pipefail

if [ $# -lt 2 ] || [ ! -f "$1" ] || [[ $2 != s3://* ]]; then
  echo "usage: create-cluster.sh tarmill-VERSION.tar.gz s3://BUCKET/FOLDER [options of aws emr create-cluster]" >&2
  exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
checksum=$({ sha256sum || shasum -a 256; } <"$1" 2>/dev/null | cut -d ' ' -f 1)
# Nodes that join hours later fetch these too, so another release must not overwrite them.
folder=${2%/}/${checksum:0:16}
upload() { aws s3 cp --only-show-errors "$1" "$folder/$2" >&2; }

upload "$1" tarmill.tar.gz
upload "$here/bootstrap.sh" bootstrap.sh
arguments=$folder/tarmill.tar.gz,$checksum
if [ -n "${REQUIREMENTS:-}" ]; then
  name=requirements-$(cksum <"$REQUIREMENTS" | cut -d ' ' -f 1).txt
  upload "$REQUIREMENTS" "$name"
  arguments+=,--requirements,$folder/$name
fi

aws emr create-cluster --name tarmill --release-label emr-7.10.0 --applications Name=Spark \
  --use-default-roles --log-uri "${2%/}/logs" --auto-termination-policy IdleTimeout=3600 \
  --instance-groups \
  InstanceGroupType=MASTER,InstanceType=m6i.xlarge,InstanceCount=1 \
  InstanceGroupType=CORE,InstanceType=m6i.4xlarge,InstanceCount=1 \
  InstanceGroupType=TASK,InstanceType=m6i.4xlarge,InstanceCount=1,BidPrice=OnDemandPrice \
  --bootstrap-actions "Name=tarmill,Path=$folder/bootstrap.sh,Args=[$arguments]" \
  --configurations "file://$here/configurations.json" \
  --managed-scaling-policy "file://$here/managed-scaling.json" \
  --query ClusterId --output text "${@:3}"
