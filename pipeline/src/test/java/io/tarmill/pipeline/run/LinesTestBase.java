package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.aggregate.report.Summary;
import io.tarmill.pipeline.query.GarbageCollection;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Requests;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** Runs whole lines in this JVM, with a script that counts its calls and whose output is concatenated. */
abstract class LinesTestBase {
    static final List<Stage> RUN = List.of(Stage.INGEST, Stage.PROCESS, Stage.AGGREGATE);

    @TempDir
    Path folder;

    final List<String> notes = new CopyOnWriteArrayList<>();
    String work = "work";

    void script(String text) throws IOException {
        Files.writeString(folder.resolve("p.sh"), "echo >>" + folder + "/calls\n" + text + "\n");
    }

    void sh(String script) throws Exception {
        Programs.run(folder, "bash", "-ec", script);
    }

    int calls() throws IOException {
        return Files.readAllLines(folder.resolve("calls")).size();
    }

    String run(String source, String options) throws IOException {
        return run(source, options, Completion.DONE);
    }

    /** Returns the lines of the aggregate. */
    String run(String source, String options, Completion expected) throws IOException {
        assertThat(execute(RUN, source, work, line(options)).completion()).isEqualTo(expected);
        return String.join(", ", Files.readAllLines(folder.resolve(work + "/jobs/main/aggregate/n")));
    }

    String line(String options) {
        String reducer = options.contains("--reduce") ? "" : "--reduce=n=concat ";
        return (options + " --stdout=n " + reducer + "--files=" + folder + "/p.sh -- sh p.sh").strip();
    }

    WorkspaceQueries queries(String options) throws IOException {
        return new WorkspaceQueries(folder + "/" + work, Requests.of(options));
    }

    String read(String path) throws IOException {
        return Files.readString(folder.resolve(path));
    }

    RunResult execute(List<Stage> stages, String source, String in, String line) throws IOException {
        return new Run(stages, folder + "/" + source, folder + "/" + in, Requests.of(line), notes::add).execute();
    }

    void assertRefused(String source, String options, String... words) throws Exception {
        String checksums = "find work -type f | sort | xargs cksum";
        String before = Programs.run(folder, "sh", "-c", checksums);
        assertThatThrownBy(() -> execute(RUN, source, work, line(options)))
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        TarmillException.class, e -> assertThat(e.isUsage()).isTrue());
        assertThat(Programs.run(folder, "sh", "-c", checksums)).isEqualTo(before);
    }

    Workspace workspace() throws IOException {
        return Workspace.open(Storage.at(folder.resolve(work).toString(), Map.of()));
    }

    Summary summary() throws IOException {
        return Json.read(workspace().storage(), "jobs/main/summary.json", Summary.class)
                .orElseThrow();
    }

    void gc() throws IOException {
        new GarbageCollection(workspace(), notes::add).run(false);
    }

    void pretendEachTook(Duration time) throws IOException {
        change(job -> job.numbers().forEach(unit -> {
            Origin origin = job.ledger().outputsOf(unit);
            job.ledger().reopen(IntStream.of(unit));
            job.ledger().record(origin, List.of(new Outcome(unit, null, 0, "", 0, time.toMillis(), 0, 0)), 1);
        }));
    }

    void change(Consumer<Job> change) throws IOException {
        JobFolder main = workspace().job("main");
        try (Lease lease = main.lease(notes::add)) {
            Job job = main.over(workspace().catalog(), main.ledgerForWriting(lease));
            change.accept(job);
            job.ledger().flush();
        }
    }
}
