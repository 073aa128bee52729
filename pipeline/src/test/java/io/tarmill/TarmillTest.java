package io.tarmill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TarmillTest {
    @TempDir
    Path folder;

    private String source;
    private String work;

    @BeforeEach
    void makeSource() throws IOException {
        source = Files.createDirectory(folder.resolve("in")).toString();
        work = folder.resolve("work").toString();
        for (String name : List.of("a", "b", "c")) {
            Files.writeString(Path.of(source, name), name + " 2\n");
        }
    }

    @Test
    void runsRetriesAndFeedsAUsersOwnSparkJob() throws IOException {
        Options options = Options.none().with("stdout", "n").with("--reduce", "n=sum");
        Status first = Tarmill.at(work, options.program("grep", "-v", "b")).run(source);
        assertThat(first).hasToString("failed: 2 done, 1 failed, 0 pending");
        Tarmill job = Tarmill.at(work, Options.none());
        assertThat(job.ls().map(file -> file.cause().orElse(""))).containsExactly("", "exit", "");
        assertThat(job.logs("b")).contains("failed (exit 1)");

        assertThat(Tarmill.at(work, Options.none().with("redo").program("cat"))
                        .retry()
                        .state())
                .isEqualTo("done");
        assertThat(job.ls().map(InputFile::attempts)).containsExactly(1, 4, 1);

        assertThat(job.cat("b", "n")).hasContent("b 2");
        assertThat(job.export(folder.resolve("out").toString())).isEqualTo(3);
        assertThat(job.verify()).isEmpty();
        SparkConf conf = new SparkConf().setMaster("local").setAppName("own").set("spark.ui.enabled", "false");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            assertThat(Tarmill.outputs(spark, work, "main", "n").keys().collect())
                    .containsExactly("a", "b", "c");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"threads", "local"})
    void interruptingTheCallerEndsTheRunAndKeepsWhatIsFinished(String master) throws Exception {
        Path started = folder.resolve("started");
        Options options = Options.none()
                .with("slots", "1")
                .with("master", master)
                .program("sh", "-c", "[ $0 != c ] || { touch " + started + "; sleep 600; }", "{}");
        FutureTask<Status> run =
                new FutureTask<>(() -> Tarmill.at(work, options).run(source));
        Thread caller = new Thread(run);
        caller.start();
        await().atMost(Duration.ofMinutes(2)).until(() -> Files.exists(started));

        assertThat(Tarmill.at(work + "2", Options.none().program("cat")).run(source))
                .hasToString("done: 3 done, 0 failed, 0 pending");
        if (master.equals("local")) {
            assertThatThrownBy(() -> Tarmill.at(work + "3", options).run(source))
                    .hasMessageContaining("in this JVM");
        }
        caller.interrupt();

        assertThat(run.get()).hasToString("incomplete: 2 done, 0 failed, 1 pending");
    }

    @Test
    void wrongUsageIsAnException() {
        assertThatThrownBy(() -> Options.none().with("outptu", "a")).hasMessageContaining("no option outptu");
        assertThatThrownBy(() -> Tarmill.at(work, Options.none()).status())
                .isInstanceOfSatisfying(
                        TarmillException.class, e -> assertThat(e.isUsage()).isTrue());
    }
}
