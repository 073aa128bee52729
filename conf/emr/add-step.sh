#!/usr/bin/env bash
# Adds a tarmill command to an EMR cluster as a step, and prints the step's id.
#
#   add-step.sh CLUSTER_ID FILES run SOURCE WORK [options] -- PROGRAM...
#
# FILES are the s3:// addresses of the program's files, with commas between, or '' for none. The command finds each
# under its base name.
set -euo pipefail

if [ $# -lt 3 ]; then
  echo "usage: add-step.sh CLUSTER_ID FILES run SOURCE WORK [options] -- PROGRAM..." >&2
  exit 2
fi
# JSON, because the AWS CLI's shorthand would split the program's words at commas, braces and equals signs.
steps=$(python3 -c '
import json, sys
print(json.dumps([{"Type": "CUSTOM_JAR", "Name": "tarmill", "ActionOnFailure": "CONTINUE",
                   "Jar": "command-runner.jar", "Args": sys.argv[1:]}]))
' spark-submit --master yarn --deploy-mode cluster ${2:+--files "$2"} /usr/local/lib/tarmill/jars/tarmill.jar "${@:3}")
aws emr add-steps --cluster-id "$1" --steps "$steps" --query 'StepIds[0]' --output text
