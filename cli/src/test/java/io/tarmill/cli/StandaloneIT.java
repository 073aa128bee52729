package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code --master spark://}, on a cluster that somebody else has started. */
class StandaloneIT extends ShellTestBase {
    private static final String GUARDED = "spark.authenticate true\nspark.authenticate.secret sesame\n";

    @Test
    @Slow
    void theRightSecretIsLetInAndAWrongOneIsTurnedAway() throws Exception {
        FiveOutputs.copyTo(shell);
        shell.write("right", "sesame\n");
        shell.write("wrong", "barley\n");
        String run = "run sample.tar.bz2 work --master " + SparkRelease.OWN.startStandalone(shell, 2, GUARDED);

        assertThat(shell.tarmill(run + " --secret-file wrong" + FiveOutputs.JOB)
                        .expect(3)
                        .err())
                .contains("turned this driver away", "--secret-file");
        shell.tarmill(run + " --secret-file right" + FiveOutputs.JOB).expect(0);

        FiveOutputs.assertSameAsLocal(shell, "work");
    }

    /** The cluster is Spark 4.1, so this also shows that the launcher turns to the spark-submit in SPARK_HOME. */
    @Test
    @Slow
    void executorsGrowWithTheBacklogUpToTheLimitAndShrinkAtTheTail() throws Exception {
        shell.numberedArchive(12);
        shell.write("hold.sh", """
                gate=$2/open
                if [ "$1" = f0012 ]; then gate=$2/open-last; fi
                until [ -e "$gate" ]; do sleep 0.1; done
                cat "$1"
                echo "$1" >>"$2/ran"
                """);
        shell.env.put("SPARK_HOME", SparkRelease.SPARK4.home().toString());
        shell.env.put("SPARK_LOCAL_IP", "127.0.0.1");
        shell.env.put("TARMILL_INTERNAL_EVENTS", "1");
        Shell.Started run = shell.start("run in.tar work --master " + SparkRelease.SPARK4.startStandalone(shell, 4, "")
                + " --min-executors 1 --max-executors 2 --conf spark.executor.cores=1 --conf spark.ui.enabled=false"
                + " --conf spark.dynamicAllocation.executorIdleTimeout=3s --stdout n --reduce n=concat"
                + " -- sh hold.sh {} \"$PWD\"");
        await().atMost(Shell.PATIENCE).until(() -> shell.tarmill("status work").code() == 0 || !run.process.isAlive());

        awaitSlots(2);
        shell.write("open", "");
        // Not the count in status: a file that shares the last one's slice is stored only with it.
        shell.awaitLines("ran", 11);
        awaitSlots(1);
        // The worker has room for four, and keeps a folder for each executor that it ever started.
        assertThat(shell.sh("ls worker/app-*").lines().toList()).isEqualTo(List.of("0", "1"));
        shell.write("open-last", "");

        assertThat(run.end().expect(0).err())
                .as("what the Python package reads")
                .contains("{\"summary\":");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(12));
    }

    @Test
    @Slow
    void executorsOnOneHostTakeTheGpusThatSparkGivesThem() throws Exception {
        shell.numberedArchive(8);
        shell.write("gpus.sh", "#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [\"3\", \"5\"]}'\n");
        shell.sh("chmod +x gpus.sh; mkdir seen");
        String cluster = SparkRelease.OWN.startStandalone(
                shell,
                2,
                "spark.worker.resource.gpu.amount 2\nspark.worker.resource.gpu.discoveryScript "
                        + shell.folder.resolve("gpus.sh") + "\n");
        shell.write(
                "job.sh", "cd $1/seen; touch $CUDA_VISIBLE_DEVICES; until [ $(ls | wc -l) = 2 ]; do sleep 0.1; done");
        shell.tarmill("run in.tar work --master " + cluster + " --gpus-per-file 1 --conf spark.executor.cores=1"
                        + " --conf spark.executor.resource.gpu.amount=1 --conf spark.task.resource.gpu.amount=1"
                        + " -- sh job.sh \"$PWD\"")
                .expect(0);
        assertThat(shell.sh("ls seen")).isEqualTo("3\n5\n");
    }

    @Test
    void aDriverInAPodRefusesAWorkspaceThatWouldGoWithIt() throws Exception {
        shell.numberedArchive(1);
        shell.env.put("TARMILL_JAVA_OPTS", "-Dspark.kubernetes.submitInDriver=true");
        assertThat(shell.tarmill("run in.tar work -- cat").expect(2).err()).contains("would be deleted");
    }

    private void awaitSlots(int slots) {
        await().atMost(Shell.PATIENCE)
                .pollInterval(java.time.Duration.ofSeconds(1))
                .untilAsserted(() ->
                        assertThat(shell.status("work").get("slots").asInt()).isEqualTo(slots));
    }
}
