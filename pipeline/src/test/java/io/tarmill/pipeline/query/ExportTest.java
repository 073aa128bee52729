package io.tarmill.pipeline.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.testkit.Programs;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportTest {
    @TempDir
    Path folder;

    private Path out;
    private WrittenJob job;

    /** Exports, verifies and observes the workspace in the current folder, in a JVM of its own. */
    public static void main(String[] args) throws IOException {
        Workspace workspace = Workspace.open(Storage.at("work", Map.of()));
        List<String> damaged =
                Verify.of(workspace, IngestRequest.access(Request.EMPTY, null)).damaged();
        Job job = workspace.job("main").read();
        System.out.print(
                new Export(job, Export.Layout.OUTPUTS, unit -> true, null, IngestRequest.access(Request.EMPTY, null))
                                .to(Storage.at("out", Map.of()))
                                .files()
                        + " " + damaged
                        + " "
                        + JobStatus.observe(job, new JobAddress("work", "main")).done());
    }

    @BeforeEach
    void open() throws IOException {
        out = folder.resolve("out");
        job = new WrittenJob(folder.resolve("work").toString());
    }

    @AfterEach
    void close() throws IOException {
        job.close();
    }

    @Test
    void aSecondExportRemovesWhatCountsNoMoreAndReportsWhatItDidNotWrite() throws IOException {
        job.addInputs(List.of("kept", "deep/er/pending", "edited"));
        job.finish(Map.of("n", "old", "extra", "old"), 1, 2, 3);
        assertThat(export(Export.Layout.OUTPUTS, name -> true)).isEmpty();
        assertThat(export(Export.Layout.OUTPUTS, name -> true)).isEmpty();
        Files.writeString(out.resolve("edited/extra"), "own");
        Files.writeString(out.resolve("notes"), "old");
        job.ledger.reopen(IntStream.of(1, 2, 3));
        job.finish(Map.of("n", "new"), 1, 3);

        List<String> notes = export(Export.Layout.OUTPUTS, name -> true);

        assertThat(listing()).containsExactly("edited", "edited/extra", "edited/n", "kept", "kept/n", "notes");
        assertThat(out.resolve("kept/n")).hasContent("new");
        assertThat(notes).hasSize(2).first().isEqualTo("removed 3 outdated files of an earlier export");
        assertThat(notes.get(1)).contains("also holds edited/extra and 1 more", "may be stale");
    }

    @Test
    void filesThatAreNotChosenAreLeftAndReported() throws IOException {
        job.addInputs(List.of("a", "b"));
        job.finish(Map.of("n", "old"), 1, 2);
        export(Export.Layout.OUTPUTS, name -> true);
        job.ledger.reopen(IntStream.of(1, 2));
        job.finish(Map.of("n", "new"), 1, 2);
        assertThat(export(Export.Layout.OUTPUTS, "a"::equals))
                .singleElement()
                .asString()
                .contains("also holds b,");
        assertThat(out.resolve("b/n")).hasContent("old");
    }

    @Test
    void anOutputThatWasAFileCanBecomeAFolder() throws IOException {
        job.addInputs(List.of("a"));
        job.finish(Map.of("plot", "old"), 1);
        export(Export.Layout.AS_WRITTEN, name -> true);
        job.ledger.reopen(IntStream.of(1));
        job.finish(Map.of("plot/1", "new"), 1);
        export(Export.Layout.AS_WRITTEN, name -> true);
        assertThat(listing()).containsExactly("plot", "plot/1");
    }

    @Test
    void eachKindOfClashIsNamedAndNothingIsWritten() throws IOException {
        job.addInputs(List.of("a", "b", "c"));
        job.finish(Map.of("same", ""), 1, 2);
        job.finish(Map.of("x", "", "x/y", "", "../up", ""), 3);
        assertThatThrownBy(() -> export(Export.Layout.AS_WRITTEN, name -> true))
                .hasMessageContainingAll(
                        "because of 3 names",
                        "same is written for both a and b",
                        "x would be both a file and a folder",
                        "../up is not a name");
        assertThat(out).doesNotExist();
    }

    /** The 20,000 paths alone are larger than the heap. */
    @Test
    void memoryDoesNotFollowTheLengthOfAllPaths() throws Exception {
        job.fill(400, 10, 2020);
        assertThat(runMainWith("-Xmx40m")).endsWith("20000 [] 4000");
    }

    /** Every thread reads from the one pack, and the heap has no room for a copy of its index in each. */
    @Test
    void memoryDoesNotFollowTheNumberOfThreads() throws Exception {
        job.fill(1, 2048, 2020);
        assertThat(runMainWith("-Xmx200m")).endsWith("10240 [] 2048");
    }

    private String runMainWith(String heap) throws Exception {
        job.stored();
        String classes = System.getProperty("java.class.path");
        String launcherOptions = "@" + Path.of("../conf/jvm.options").toAbsolutePath();
        return Programs.run(folder, "java", launcherOptions, heap, "-cp", classes, ExportTest.class.getName());
    }

    private List<String> export(Export.Layout layout, Predicate<String> only) throws IOException {
        Job stored = job.stored();
        return new Export(
                        stored,
                        layout,
                        unit -> only.test(stored.units().name(unit)),
                        null,
                        IngestRequest.access(Request.EMPTY, null))
                .to(Storage.at(out.toString(), Map.of()))
                .notes();
    }

    private List<String> listing() throws IOException {
        try (Stream<Path> all = Files.walk(out)) {
            return all.skip(1)
                    .map(path -> out.relativize(path).toString())
                    .sorted()
                    .toList();
        }
    }
}
