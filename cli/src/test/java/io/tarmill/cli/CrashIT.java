package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarmill.store.fs.Storage;
import io.tarmill.testkit.Minio;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Drivers that are killed, interrupted, stopped, paused or doubled, on a local disk and on S3, with threads and with
 * Spark.
 */
class CrashIT extends ShellTestBase {
    private static final int FILES = 120;
    private static final Map<String, String> ENGINES = Map.of("threads", "", "spark", " --master 'local[*]'");
    private static Minio minio;

    private String work;

    @AfterAll
    static void stopServer() {
        if (minio != null) {
            minio.close();
        }
    }

    @TempDir
    static Path serverFolder;

    private static String on(String engine, String run) {
        return run.replace(" -- ", ENGINES.get(engine) + " -- ");
    }

    private String run(String storage) throws Exception {
        if (storage.equals("s3") && minio == null) {
            minio = new Minio(serverFolder);
        }
        work = storage.equals("s3") ? "s3a://bucket/" + UUID.randomUUID() + Shell.confOf(minio) : "work";
        shell.numberedArchive(FILES);
        // File 60 waits for the test, so that a run is in the middle for as long as needed.
        shell.write(
                "p.sh",
                "while [ $1 = f0060 -a ! -e " + shell.folder + "/go ]; do echo >> " + shell.folder
                        + "/waits; sleep 0.1; done\n" + "cat $1; echo $1 >> " + shell.folder + "/ran");
        return "run in.tar " + work + " --slots 1 --stdout n --reduce n=concat -- sh p.sh";
    }

    private void assertWhole() throws Exception {
        Map<String, String> conf = work.equals("work") ? Map.of() : minio.conf();
        Storage storage = Storage.at(work.equals("work") ? shell.folder + "/work" : work.split(" ")[0], conf);
        assertThat(storage.readAll("jobs/main/aggregate/n")).asString(UTF_8).isEqualTo(Shell.allNumbered(FILES));
        shell.tarmill("verify " + work).expect(0);
    }

    @ParameterizedTest
    @CsvSource({"local, threads, spark", "local, spark, threads", "s3, threads, threads"})
    void aSecondDriverIsRefusedAndAKilledOneIsReplaced(String storage, String killed, String next) throws Exception {
        String run = run(storage);
        Shell.Started first = shell.start(on(killed, run));
        shell.awaitLines("ran", 59);
        assertThat(shell.tarmill(run).expect(3).err()).contains("another run (process " + first.process.pid());
        JsonNode status = shell.status(work);
        assertThat(List.of(status.get("state").asText(), status.get("slots").asInt()))
                .containsExactly("running", 1);
        List<ProcessHandle> programs = first.process.descendants().toList();

        first.signal("KILL");

        await().atMost(Shell.PATIENCE).until(() -> programs.stream().noneMatch(CrashIT::runs));
        shell.write("go", "");
        shell.tarmill(on(next, run)).expect(0);
        assertWhole();
        assertThat(shell.lines("ran").size())
                .isLessThanOrEqualTo(FILES + 59 - status.get("done").asInt());
    }

    @Test
    void aDriverPausedPastItsLeaseIsFenced() throws Exception {
        pauseAndTakeOver("local", "threads");
    }

    @Test
    @Slow
    void aPausedDriverIsFencedOnS3WithSparkToo() throws Exception {
        pauseAndTakeOver("s3", "spark");
    }

    private void pauseAndTakeOver(String storage, String engine) throws Exception {
        String run = run(storage);
        Shell.Started paused = shell.start(on(engine, run));
        shell.awaitLines("ran", 59);
        paused.signal("STOP");
        shell.write("go", "");

        assertThat(shell.tarmill(run).expect(0).err()).contains("no sign of life");
        paused.signal("CONT");

        assertThat(paused.end().expect(3).err()).contains("another run has taken over");
        assertWhole();
        shell.tarmill(run).expect(0);
        assertThat(shell.tarmill("ls --json " + work).lines()).allMatch(line -> line.contains("\"attempts\":1"));
    }

    @ParameterizedTest
    @CsvSource({"INT, 130, threads", "TERM, 143, threads", "USR2, 140, threads", "TERM, 143, spark"})
    void anInterruptKeepsEveryFinishedFile(String signal, int code, String engine) throws Exception {
        String run = run("local");
        Shell.Started first = shell.start(on(engine, run));
        shell.awaitLines("waits", 1);

        first.signal(signal);

        assertThat(first.end().expect(code).err()).contains("59 done, 0 failed, 61 pending");
        shell.write("go", "");
        shell.tarmill(run).expect(0);
        assertThat(shell.lines("ran")).hasSize(FILES);
        assertWhole();
    }

    @ParameterizedTest
    @ValueSource(strings = {"threads", "spark"})
    void stopLetsTheRunningFileFinish(String engine) throws Exception {
        String run = run("local");
        Shell.Started first = shell.start(on(engine, run) + " {} ");
        shell.awaitLines("waits", 1);
        Shell.Started stop = shell.start("stop work");
        await().atMost(Shell.PATIENCE)
                .until(() -> shell.status("work").get("waitingFor").asText().contains("running files"));
        // The executor hears of it when it next checks in.
        shell.awaitLines("waits", shell.lines("waits").size() + 10);
        shell.write("go", "");

        stop.end().expect(0);

        assertThat(first.end().expect(4).err()).contains("60 done");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(60));
        shell.tarmill("process work --stop-after 0").expect(4);
    }

    @Test
    void aRunOnThreadsLoadsNoClassOfSparkOrHadoop() throws Exception {
        String run = run("local");
        shell.write("go", "");
        shell.env.put("_JAVA_OPTIONS", "-Xlog:class+load:file=loaded");

        shell.tarmill(run).expect(0);
        assertThat(shell.read("loaded"))
                .contains("ThreadEngine")
                .doesNotContain("org.apache.spark", "org.apache.hadoop", " scala.");
        shell.tarmill(run.replace(" -- ", " --redo --conf spark.ui.enabled=false -- "))
                .expect(0);
        assertThat(shell.read("loaded")).contains("org.apache.spark.SparkContext");
    }

    @Test
    void aSourceThatWillNotFitIsRefusedAndOneThatPacksWellIsNot() throws Exception {
        shell.requireNamespaces();
        shell.write("fill.sh", """
                mkdir disk noise text && mount -t tmpfs -o size=4m none disk
                for n in 1 2 3 4; do head -c 2000000 /dev/urandom >noise/$n; yes $n | head -c 2000000 >text/$n; done
                "$TARMILL" run noise disk/work -- true 2>first; echo $? $(ls disk) >>codes
                "$TARMILL" run noise disk/work --no-copy -- true; echo $? >>codes
                "$TARMILL" run text disk/text -- true; echo $? >>codes
                """);
        shell.sh("unshare -rm sh fill.sh");
        assertThat(shell.lines("codes")).containsExactly("2", "0", "0");
        assertThat(shell.read("first")).contains("--no-copy");
    }

    @Test
    void aFullWorkspaceIsExit3AndResumes() throws Exception {
        shell.requireNamespaces();
        shell.numberedArchive(40);
        shell.write("fill.sh", """
                mkdir disk && mount -t tmpfs -o size=1m none disk
                run() { "$TARMILL" run in.tar disk/work --stdout n -- sh -c 'head -c 100000 /dev/urandom'; }
                run 2> first; echo $? >> codes
                mount -o remount,size=64m disk
                run; echo $? >> codes
                "$TARMILL" ls disk/work --json > listed && "$TARMILL" verify disk/work
                """);
        shell.sh("unshare -rm sh fill.sh");
        assertThat(shell.lines("codes")).containsExactly("3", "0");
        assertThat(shell.read("first")).contains("No space left").doesNotContain("\tat ");
        assertThat(shell.lines("listed")).hasSize(40).allMatch(line -> line.contains("\"attempts\":1"));
    }

    /** A zombie has no command, and nobody may be there to reap it. */
    static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
