#!/usr/bin/env bash
# What ever more slots ask of the driver, and what it can give. Arguments choose among the parts.
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

# The real planner in simulated time, with files of 8 s. Nothing here is a measurement of machines.
planner() {
    mvn -B -q -pl process -am test-compile
    java -cp process/target/test-classes:process/target/classes:store/target/classes io.tarmill.process.plan.SimulatedScale
}

# Spark's real scheduler, with as many tasks waiting as the planner would ask for. SLOTS chooses the sizes.
scheduler() {
    local jars=(cli/target/dist/*/jars)
    javac -proc:none -cp "${jars[0]}/*" -d "$SCRATCH" bench/programs/Turnover.java
    for slots in ${SLOTS:-90 1000 3000 10000}; do
        # With the log and the message threads of a real driver. In local mode, Spark would start a thread for each slot.
        java -XX:+UseParallelGC "-Djava.io.tmpdir=$SCRATCH" "-Dtarmill.log=$SCRATCH/log" \
            -Dlog4j2.configurationFile=tarmill-log4j2.properties "-Dspark.rpc.netty.dispatcher.numThreads=$CORES" \
            -cp "$SCRATCH:${jars[0]}/*" io.tarmill.process.driver.Turnover "$slots" $((slots < 1000 ? slots : 1000))
    done
}

begin
parts planner scheduler
