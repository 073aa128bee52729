package io.tarmill.cli;

import static io.tarmill.cli.SparkRelease.SPARK3;
import static io.tarmill.cli.SparkRelease.SPARK4;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Minio;
import io.tarmill.text.ShellWords;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The jar under real spark-submits, and tarmill on YARN. {@code -Dtarmill.matrix=true} runs every combination, and
 * {@code =SPARK3} or {@code =SPARK4} those of one release.
 */
class SparkSubmitIT extends ShellTestBase {
    private static final String JAR = " '" + Shell.TARGET.resolve("tarmill.jar") + "' ";
    private static final String IN_CLUSTER = "--master yarn --deploy-mode cluster ";

    private static MiniHadoop hadoop;
    private static Minio minio;

    enum Mode {
        LOCAL,
        STANDALONE,
        YARN_CLIENT,
        YARN_CLUSTER
    }

    record Case(SparkRelease spark, Mode mode, boolean onS3) {}

    @BeforeAll
    static void startServers(@TempDir Path folder) throws Exception {
        minio = new Minio(folder);
        hadoop = new MiniHadoop(folder);
    }

    @AfterAll
    static void stopServers() {
        Optional.ofNullable(minio).ifPresent(Minio::close);
        Optional.ofNullable(hadoop).ifPresent(MiniHadoop::close);
    }

    @BeforeEach
    void prepare() throws Exception {
        FiveOutputs.copyTo(shell);
        shell.env.put("HADOOP_CONF_DIR", hadoop.site.toString());
    }

    static Stream<Case> cases() {
        String matrix = System.getProperty("tarmill.matrix");
        if (matrix != null) {
            return (matrix.equals("true") ? Stream.of(SPARK3, SPARK4) : Stream.of(SparkRelease.valueOf(matrix)))
                    .flatMap(spark -> Arrays.stream(Mode.values())
                            .flatMap(mode -> Stream.of(new Case(spark, mode, false), new Case(spark, mode, true))));
        }
        // With EmrIT (Spark 3, YARN cluster mode, S3), this has each mode, and each Spark with each storage.
        return Stream.of(
                new Case(SPARK3, Mode.STANDALONE, false),
                new Case(SPARK4, Mode.YARN_CLIENT, false),
                new Case(SPARK4, Mode.LOCAL, true));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void givesTheAggregatesOfALocalRun(Case at) throws Exception {
        String work = (at.onS3() ? "s3a://" + Minio.BUCKET : hadoop.address()) + "/" + at.spark() + "-" + at.mode();
        Map<String, String> conf = at.onS3() ? minio.conf() : Map.of();
        StringBuilder line = new StringBuilder(at.spark().submit());
        line.append(
                switch (at.mode()) {
                    case LOCAL -> "--master 'local[2]'";
                    case STANDALONE -> "--master " + at.spark().startStandalone(shell, 2, "");
                    case YARN_CLIENT -> "--master yarn";
                    case YARN_CLUSTER -> IN_CLUSTER + "--files sample.tar.bz2,analyse.py,five-outputs.args";
                });
        conf.forEach((key, value) -> line.append(" --conf spark.hadoop." + key + "=" + value));
        line.append(at.onS3() ? at.spark().s3Jars() : "");

        Shell.Ended ended = shell.startScript(
                        line + JAR + "run sample.tar.bz2 " + work + " --max-executors 1" + FiveOutputs.JOB)
                .end();

        assertThat(ended.expect(0).err()).doesNotContain("INFO SparkContext");
        FiveOutputs.assertSameAsLocal(shell, work, conf);
    }

    @Test
    @Slow
    void failedFilesDoNotMakeYarnRunTheDriverAgainAndTheClustersSettingsHold() throws Exception {
        shell.numberedArchive(3);
        String odd = "it's \"$HOME\" \\n café {a} {b}";
        shell.write("code/odd", odd);
        shell.write(
                "code/main.py",
                "import os, sys, rule\nassert os.fsencode(sys.argv[2]) == open('code/odd', 'rb').read()\n"
                        + "sys.exit(rule.breaks(sys.argv[1]))\n");
        shell.write("code/rule.py", "def breaks(name):\n    return name == 'f0002'\n");
        shell.sh("tar -C code -czf code.tgz .");
        String work = hadoop.address() + "/some-failed";

        shell.sh(SPARK4.submit() + IN_CLUSTER + "--queue batch --name nightly --num-executors 1 --files in.tar"
                + " --archives code.tgz#code" + JAR + "run in.tar " + work
                + " --files code/odd -- python3 code/main.py {} " + ShellWords.quote(odd));

        RMApp application = hadoop.lastApplication();
        assertThat(application.getAppAttempts()).hasSize(1);
        assertThat(application.getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.SUCCEEDED);
        assertThat(application.getQueue()).endsWith("batch");
        assertThat(application.getName()).isEqualTo("nightly");
        assertThat(shell.tarmill("ls " + work + " --state failed").expect(0).lines())
                .isEqualTo(List.of("f0002"));
    }

    @Test
    @Slow
    void aWorkspaceThatWouldGoWithTheContainerIsRefusedAndTheSubmitterIsToldWhy() throws Exception {
        Shell.Ended ended = shell.startScript(SPARK3.submit() + IN_CLUSTER + "--conf spark.yarn.maxAppAttempts=1" + JAR
                        + "run sample.tar.bz2 work -- cat")
                .end();

        assertThat(ended.code()).isEqualTo(1);
        assertThat(ended.err()).contains("exit code 2: in cluster mode the workspace work would be deleted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"awk '{ if (NF) { print }}'", "sh -c 'echo `echo x`'"})
    @Slow
    void wordsThatYarnHasRewrittenAreRefused(String program) throws Exception {
        Shell.Ended ended = shell.startScript(SPARK4.submit() + IN_CLUSTER + "--conf spark.yarn.maxAppAttempts=1" + JAR
                        + "run sample.tar.bz2 " + hadoop.address() + "/rewritten -- " + program)
                .end();
        assertThat(ended.code()).isEqualTo(1);
        assertThat(ended.err()).contains("exit code 2", "YARN rewrites", "@file");
    }

    @Test
    @Slow
    void theCommandRunsOnYarnFromItsOwnJars() throws Exception {
        String work = "s3a://" + Minio.BUCKET + "/own-jars";

        shell.tarmill("run sample.tar.bz2 " + work + Shell.confOf(minio) + " --master yarn --max-executors 1"
                        + " --conf spark.driver.host=127.0.0.1 --conf spark.driver.bindAddress=127.0.0.1"
                        + FiveOutputs.JOB)
                .expect(0);

        assertThat(hadoop.lastApplication().getName()).isEqualTo("tarmill main");
        FiveOutputs.assertSameAsLocal(shell, work, minio.conf());
    }
}
