package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.pipeline.query.Listings;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Requests;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole commands in this JVM: what they refuse, where they halt, how they go on, and how they say they ended. */
class RunTest {
    private static final List<Stage> RUN = List.of(Stage.INGEST, Stage.PROCESS, Stage.AGGREGATE);
    private static final List<Stage> RETRY = List.of(Stage.RETRY, Stage.PROCESS, Stage.AGGREGATE);
    private static final List<Stage> INGEST = List.of(Stage.INGEST);
    private static final List<Stage> PROCESS = List.of(Stage.PROCESS);
    private static final List<Stage> AGGREGATE = List.of(Stage.AGGREGATE);

    @TempDir
    Path folder;

    private Path source;
    private Path work;

    @BeforeEach
    void makeSource() throws IOException {
        source = Files.createDirectory(folder.resolve("in"));
        work = folder.resolve("work");
        for (String value : List.of("1", "20", "300")) {
            Files.writeString(source.resolve(value), "n " + value + "\n");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', has no program yet",
        "-- no-such-program, no-such-program",
        "--slots=0 -- cat, --slots takes",
        "--master=elsewhere -- cat, --master takes",
        "--pool=auto --master=yarn -- cat, do not go together",
        "--decompress=rar -- cat, --decompress does not know",
        "--stdout=n --reduce=other=sum -- cat, other"
    })
    void aRefusedRunLeavesNoWorkspace(String line, String message) {
        assertThatThrownBy(() -> execute(RUN, line))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        TarmillException.class, e -> assertThat(e.isUsage()).isTrue());
        assertThat(work).doesNotExist();
    }

    @Test
    void anEarlyInterruptLeavesNoWorkspace() {
        Run run = command(RUN, "-- cat");
        run.interrupt();
        assertThatThrownBy(run::execute).isInstanceOf(InterruptedIOException.class);
        assertThat(work).doesNotExist();
    }

    @Test
    void anIngestIsDoneWithEveryFilePendingAndMakesNoJob() throws IOException {
        assertEnds(execute(INGEST, ""), Completion.DONE, 0, 0, 3);
        assertThatThrownBy(() -> execute(AGGREGATE, "")).hasMessageContaining("has no job main");
        assertThatThrownBy(() -> execute(RETRY, "-- cat")).hasMessageContaining("has no job main");
    }

    @Test
    void aBadInputIsAFailureOfTheIngest() throws IOException {
        assertEnds(execute(INGEST, "--max-file-size=5"), Completion.SOME_FAILED, 0, 1, 2);
    }

    @Test
    void aHaltedJobGoesOnStageByStage() throws IOException {
        execute(INGEST, "");
        RunResult halted =
                execute(PROCESS, "--stop-after=0 --slots=1 --stdout=n --reduce=n=sum --shell -- sleep 1; cat {}");
        assertThat(halted.completion()).isEqualTo(Completion.HALTED);
        assertThat(halted.halted()).isEqualTo("--stop-after has passed");
        assertThat(execute(AGGREGATE, "").completion()).isEqualTo(Completion.HALTED);

        RunResult processed = execute(PROCESS, "");
        assertEnds(processed, Completion.DONE, 3, 0, 0);
        assertThat(processed.aggregates()).isEmpty();
        assertEnds(execute(AGGREGATE, ""), Completion.DONE, 3, 0, 0);
        assertThat(work.resolve("jobs/main/aggregate/n")).hasContent("n\t321");
    }

    @Test
    void onlyRetryAndRedoRunAFileAgain() throws IOException {
        String line = "--max-attempts=1 --stdout=n -- grep -v 20";
        assertEnds(execute(RUN, line), Completion.SOME_FAILED, 2, 1, 0);
        assertEnds(execute(RUN, line), Completion.SOME_FAILED, 2, 1, 0);
        assertEnds(execute(RETRY, "--cause=timeout"), Completion.SOME_FAILED, 2, 1, 0);
        assertThat(attempts()).containsExactly(1, 1, 1);

        assertEnds(execute(RETRY, "-- cat"), Completion.DONE, 3, 0, 0);
        assertThat(attempts()).containsExactly(1, 2, 1);
        assertEnds(execute(PROCESS, "--redo-stale --only=300"), Completion.DONE, 3, 0, 0);
        assertThat(attempts()).containsExactly(1, 2, 2);
    }

    private List<Integer> attempts() throws IOException {
        return new Listings(new WorkspaceQueries(work.toString(), Request.EMPTY))
                .list()
                .map(Listings.Listed::attempts)
                .toList();
    }

    private Run command(List<Stage> stages, String line) {
        return new Run(stages, source.toString(), work.toString(), Requests.of(line), note -> {});
    }

    private RunResult execute(List<Stage> stages, String line) throws IOException {
        return command(stages, line).execute();
    }

    private static void assertEnds(RunResult ending, Completion completion, int done, int failed, int pending) {
        assertThat(ending.completion()).isEqualTo(completion);
        assertThat(List.of(
                        ending.status().done(),
                        ending.status().failed(),
                        ending.status().pending()))
                .containsExactly(done, failed, pending);
    }
}
