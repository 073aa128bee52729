#!/usr/bin/env bash
# The real planner in simulated time, with files of 8 s on ever more slots. Nothing here is a measurement of machines.
set -euo pipefail
cd "$(dirname "$0")/.."
mvn -B -q -pl process -am test-compile
java -cp process/target/test-classes:process/target/classes:store/target/classes io.tarmill.process.SimulatedScale
