package io.tarmill.process.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.engine.Agent;
import io.tarmill.engine.Engine;
import io.tarmill.engine.ThreadEngine;
import io.tarmill.process.executor.ExecutorAgent;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.State;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** The driver and an executor together, with real programs. */
class ProcessStageTest extends StageTestBase {
    /** The fifth file waits, and says so, until the test lets it go on. */
    private static final String HELD =
            "while [ {} = f5 -a ! -e $T/go ]; do echo >>$T/waits; sleep 0.05; done; echo {} >>$T/ran; cat {}";

    @Test
    void everyFileRunsOnceAlsoThoseThatArriveMeanwhile() throws Exception {
        runs.addInputs(30);
        AtomicBoolean more = new AtomicBoolean(true);
        Future<Optional<String>> run = Threads.start("run", () -> runs.run("echo {} >>$T/ran; cat {}", more::get));
        await().until(() -> lines("ran").size() == 30);
        runs.addInputs(10);
        more.set(false);
        assertThat(Threads.result(run)).isEmpty();
        assertThat(runs.printed()).isEqualTo(numbers(40));
        assertThat(runs.run("echo {} >>$T/ran")).isEmpty();
        assertThat(lines("ran")).hasSize(40).doesNotHaveDuplicates();
    }

    @Test
    void aFileIsFailedAfterItsAttemptsAndOneThatRecoversIsDone() throws IOException {
        runs.addInputs(4);
        runs.run("echo >>$T/{}; case {} in f2) echo no good >&2; exit 7;; f3) [ $(wc -l <$T/f3) = 2 ] || exit"
                + " 1;; esac; cat {}");
        assertThat(runs.printed()).isEqualTo("1\n3\n4\n");
        assertThat(runs.attempts()).containsExactly(1, 3, 2, 1);
        assertThat(runs.job().failure(2).orElseThrow().detail()).isEqualTo("no good");
        assertThat(runs.job().counts()).isEqualTo(new FileCounts(3, 1, 0));
    }

    @Test
    void aBatchThatFailsIsHalvedUntilOnlyTheGuiltyFileIsBlamed() throws IOException {
        runs.addInputs(16);
        runs.limits = limits(1, "", 8, Checkpointing.NONE);
        runs.run("for f in {*}; do [ $f != f6 ] || exit 1; done");
        assertThat(runs.job().numbers(State.FAILED)).containsExactly(6);
        assertThat(runs.attempts()).hasSize(16).containsOnly(1);
    }

    @Test
    void soManyFailuresHaltTheRun() throws IOException {
        runs.addInputs(400);
        runs.limits = limits(1, "3", 0, Checkpointing.NONE);
        assertThat(runs.run("sleep 0.02; exit 1 # {}").orElseThrow()).contains("--max-failures");
        assertThat(runs.job().counts().failed()).isBetween(3, 399);
    }

    @Test
    void aStopLetsTheRunningFileFinishAndBeginsNoOther() throws Exception {
        Future<Optional<String>> run = heldAtTheFifth();
        runs.stage.stop("asked");
        // The executor hears of it when it next checks in.
        int waits = lines("waits").size();
        await().until(() -> lines("waits").size() > waits + 20);
        Files.createFile(folder.resolve("go"));
        assertThat(Threads.result(run)).contains("asked");
        assertThat(runs.printed()).isEqualTo(numbers(5));
    }

    @Test
    void anAbortKeepsWhatIsFinishedAndCountsNoAttemptAtTheRest() throws Exception {
        Future<Optional<String>> run = heldAtTheFifth();
        runs.stage.abort();
        assertThat(Threads.result(run)).contains("interrupted");
        assertThat(runs.printed()).isEqualTo(numbers(4));
        Files.createFile(folder.resolve("go"));
        runs.run(HELD);
        assertThat(lines("ran")).hasSize(9).doesNotHaveDuplicates();
        assertThat(runs.attempts()).containsOnly(1);
    }

    @Test
    void packsThatTheLedgerNeverHeardOfAreAdopted() throws IOException {
        runs.addInputs(20);
        runs.run("cat {}");
        FileUtils.deleteDirectory(folder.resolve("work/jobs/main/ledger").toFile());
        runs.run("echo {} >>$T/ran");
        assertThat(runs.notes).anyMatch(note -> note.contains("recovered 20 results"));
        assertThat(lines("ran")).isEmpty();
        assertThat(runs.printed()).isEqualTo(numbers(20));
    }

    @Test
    void aProgramThatExitsWith85GoesOnFromItsCheckpointWhichIsThenSwept() throws IOException {
        runs.addInputs(1);
        runs.limits = limits(1, "", 0, new Checkpointing(List.of("steps"), 0));
        runs.run("echo >>steps; wc -l <steps; [ $(wc -l <steps) = 3 ] || exit 85 # {}");
        assertThat(runs.printed()).isEqualTo("1\n2\n3\n");
        assertThat(runs.job().checkpoints()).isEmpty();
        assertThat(runs.job().folder().storage().list(runs.job().folder().checkpoints()))
                .isEmpty();
    }

    @Test
    void anExecutorThatFailsEveryTaskForAWhileCostsNoFileAnAttempt() throws IOException {
        runs.addInputs(6);
        AtomicInteger failures = new AtomicInteger();
        runs.agents = (executor, driver, gpus) -> new ExecutorAgent(
                executor,
                message -> {
                    if (failures.incrementAndGet() <= 8) {
                        throw new IOException("going down");
                    }
                    return driver.ask(message);
                },
                gpus);
        runs.run("cat {}");
        assertThat(failures).hasValueGreaterThan(8);
        assertThat(runs.printed()).isEqualTo(numbers(6));
        assertThat(runs.attempts()).containsOnly(1);
    }

    @Test
    void aMinuteInWhichNoTaskCanRunEndsTheRun() throws IOException {
        Agent.Factory unreachable = (executor, driver, gpus) -> new ExecutorAgent(
                executor,
                message -> {
                    throw new IOException("no way there");
                },
                gpus);
        try (Engine engine = new ThreadEngine(1, unreachable)) {
            SliceTasks tasks = new SliceTasks(engine);
            AtomicLong clock = new AtomicLong();
            await().pollInterval(Duration.ofMillis(5))
                    .untilAsserted(() -> assertThatThrownBy(() -> tasks.topUp(1, false, clock.addAndGet(2000)))
                            .hasMessageContaining("no task can run: no way there"));
            assertThat(clock).hasValueGreaterThan(60_000);
        }
    }

    private Future<Optional<String>> heldAtTheFifth() throws IOException {
        runs.addInputs(9);
        runs.slots = 1;
        Future<Optional<String>> run = Threads.start("run", () -> runs.run(HELD));
        await().until(() -> !lines("waits").isEmpty());
        return run;
    }

    private static JobSpec.Limits limits(int attempts, String failures, int batch, Checkpointing checkpointing) {
        return new JobSpec.Limits(attempts, 0, 1, 0, failures, batch, null, null, checkpointing, 0, false, null);
    }
}
