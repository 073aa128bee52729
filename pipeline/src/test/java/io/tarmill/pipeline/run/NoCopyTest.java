package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Requests;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.store.TarmillException;
import io.tarmill.store.job.FileCounts;
import io.tarmill.testkit.Nginx;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Inputs that are read where they lie. */
class NoCopyTest extends LinesTestBase {
    private static final String WHOLE = "a.txt 1, b.txt 10";

    @BeforeEach
    void makeSource() throws Exception {
        Programs.require("bzip2");
        sh("mkdir in; echo 1 >in/a.txt; echo 10 >in/b.txt");
        script("echo $1 $(cat $1)");
    }

    /** The files fill several bzip2 blocks of the smallest size, and one of them is cut short. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "true | big | ''",
                "true | big/* | --decompress=gz,bz2",
                "ls -d big/* >list | list | --list",
                "tar -cf s big | s | ''",
                "tar -cf s --format=pax big | s | --decompress=none",
                "tar -cf - big >t; bzip2 -1 <t >s | s | ''",
                "tar -cf - big >t; split -b 70000 t x; for x in x*; do bzip2 -1 <$x; done >s | s | --group-by=stem",
                "zip -qr s.zip big | s.zip | ''",
                "zip -qr -Z bzip2 s.zip big; tar -cf s.tar big | s.* | --batch=3",
                "cat big/*.txt >s | s | --split=50K",
                "cat big/*.txt >t; bzip2 -1 <t >s.bz2 | s.bz2 | --split=70K",
                "mkdir d; (echo n; cat big/*.txt) >d/t.csv; bzip2 -1k d/t.csv; tar -cf s d | s | --split=90K"
                        + " --records=csv",
                "mkdir d; (echo n; cat big/*.txt) >d/t.csv; bzip2 -1 d/t.csv | d | --split-every=9000 --records=csv"
            })
    void itGivesWhatACopyGivesAndStoresNoInput(String making, String source, String options) throws Exception {
        Programs.require("zip");
        sh("mkdir big; cd big; for n in 1 2 3 4 5 6; do seq $n 3 ${n}0000 >$n.txt; bzip2 <$n.txt >$n.dat.bz2; done;"
                + " head -c 200 1.dat.bz2 >cut.bz2; gzip <1.txt >7.gz; ln 2.txt link.txt; touch empty; cd ..;"
                + making);
        script("for f; do echo $f $(cksum <$f) >$f.out; cat $f.out; done");
        String line = options.contains("--batch")
                ? options + " --output=n={}.out --reduce=n=concat --files=" + folder + "/p.sh -- sh p.sh"
                : line(options + " --max-attempts=1");
        RunResult copied = execute(RUN, source, "copied", line);
        RunResult left = execute(RUN, source, work, "--no-copy " + line);

        assertThat(left.status().done()).isGreaterThan(3);
        assertThat(left.completion()).isEqualTo(copied.completion());
        assertThat(folder.resolve("work/jobs/main/aggregate/n"))
                .hasSameBinaryContentAs(folder.resolve("copied/jobs/main/aggregate/n"));
        assertThat(failures(work)).isEqualTo(failures("copied"));
        assertThat(folder.resolve("work/inputs")).doesNotExist();
        assertThat(exportedInputs(work)).isEqualTo(exportedInputs("copied"));

        int calls = calls();
        execute(RUN, source, work, "--no-copy " + line);
        sh("find . -maxdepth 2 -type f -not -path './work/*' -not -name p.sh -exec touch {} +");
        execute(RUN, source, work, "--no-copy " + line);
        execute(RUN, source, work, line);
        assertThat(workspace().catalog().inPlace().isEmpty()).isTrue();
        assertThat(calls()).isEqualTo(calls);
        assertThat(folder.resolve("work/jobs/main/aggregate/n"))
                .hasSameBinaryContentAs(folder.resolve("copied/jobs/main/aggregate/n"));
    }

    @Test
    void aMemberThatIsRewrittenUnderTheSameHeaderRunsAgain() throws Exception {
        String pack = "tar --mtime=2020-01-01 -cf s.tar -C in a.txt b.txt";
        sh(pack);
        assertThat(run("s.tar", "--no-copy")).isEqualTo(WHOLE);
        sh("echo 20 >in/b.txt; touch -r s.tar time;" + pack + "; touch -r time s.tar");
        assertThat(run("s.tar", "--no-copy")).isEqualTo("a.txt 1, b.txt 20");
        sh("mv s.tar moved.tar");
        assertThat(run("moved.tar", "--no-copy")).isEqualTo("a.txt 1, b.txt 20");
        assertThat(calls()).isEqualTo(3);
    }

    @Test
    void filesThatAreRenamedMovedOrCopiedCountOnce() throws Exception {
        run("in", "--no-copy");
        sh("mv in/b.txt in/c.txt");
        assertThat(run("in", "--no-copy")).isEqualTo("a.txt 1, c.txt 10");
        sh("mv in moved");
        assertRefused("moved", "--no-copy --add", "count twice");
        assertThat(run("moved", "--no-copy")).isEqualTo("a.txt 1, c.txt 10");
        sh("cp -r moved copy; cp -r moved other; echo 2 >other/a.txt; echo 20 >other/c.txt");
        assertRefused("copy", "--no-copy --add", "count twice");
        assertRefused("other", "--no-copy", "content differs");
        assertThat(run("copy", "--no-copy")).isEqualTo("a.txt 1, c.txt 10");
        assertThat(calls()).isEqualTo(3);
        assertThat(run("other", "--add")).isEqualTo("a.txt 1, c.txt 10, other/a.txt 2, other/c.txt 20");
        assertThat(workspace().catalog().inPlace().cardinality()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "in, echo 20 >in/b.txt, has changed",
        "in, mv in away, does not exist",
        "s.tar, echo >>s.tar, has changed"
    })
    void aSourceThatChangesUnderTheJobEndsItAndBlamesNoFile(String source, String change, String said)
            throws Exception {
        sh("tar -cf s.tar -C in a.txt b.txt; touch once");
        script("echo $1 $(cat $1); cd " + folder + "; if rm once 2>/dev/null; then " + change + "; fi");
        assertThatThrownBy(() -> run(source, "--no-copy --slots=1"))
                .hasMessageContaining(said)
                .isInstanceOfSatisfying(
                        TarmillException.class, e -> assertThat(e.isUsage()).isFalse());
        assertThat(workspace().job("main").read().counts()).isEqualTo(new FileCounts(1, 0, 1));
        sh("[ -e in ] || mv away in");
        assertThat(run(source, "--no-copy"))
                .startsWith("a.txt 1, b.txt ")
                .endsWith(Files.readString(folder.resolve("in/b.txt")).strip());
        assertThat(calls()).isEqualTo(2);
    }

    @Test
    void resultsOutliveTheSourceAndVerifySaysWhatIsGone() throws Exception {
        run("in", "--no-copy");
        assertThat(queries().verify().lines()).isEmpty();
        assertThat(new UnitQueries(queries()).open("b.txt", null)).hasContent("10");
        sh("rm in/b.txt; rm -r work/jobs/main/aggregate work/jobs/main/partials");
        execute(List.of(Stage.AGGREGATE), "", work, "");
        assertThat(folder.resolve("work/jobs/main/aggregate/n")).hasContent("a.txt 1\nb.txt 10");
        assertThat(queries().verify().lines()).singleElement().asString().startsWith("b.txt can no longer be had");
        assertThat(run("in", "--no-copy --keep-gone")).isEqualTo(WHOLE);
    }

    @Test
    void theProgramGetsACopyUnlessLinksAreAskedForAndThenMustLeaveThemAlone() throws Exception {
        script("echo $1 $(cat $1) $(readlink $1); echo x >>$1");
        assertThat(run("in", "--no-copy")).isEqualTo(WHOLE);
        String stamps = Programs.run(folder, "stat", "-c", "%z", "in/a.txt");
        script("echo $(cat $1) $(readlink $1); rm $1");
        assertRefused("in", "--link-inputs", "--no-copy");
        assertThat(run("in", "--no-copy --link-inputs"))
                .isEqualTo("1 " + folder + "/in/a.txt, 10 " + folder + "/in/b.txt");
        assertThat(Programs.run(folder, "stat", "-c", "%z", "in/a.txt")).isEqualTo(stamps);

        script("echo x >>$1");
        RunResult result = execute(RUN, "in", work, line("--no-copy --link-inputs --slots=1"));
        assertThat(result.halted()).contains("in/a.txt has changed");
        assertThat(result.status().done()).isZero();
        assertThat(folder.resolve("in/b.txt")).hasContent("10");
    }

    @Test
    void whatCannotBeEnteredIsRefusedAloneAndCopiedAmongOthers() throws Exception {
        run("in", "--no-copy");
        sh("mkdir t; tar -czf t/1.tar.gz -C in a.txt; tar -cf t/2.tar -C in b.txt; gzip <in/a.txt >a.gz");
        assertRefused("t/1.tar.gz", "--no-copy", "cannot be entered");
        assertRefused("t/1.*", "--no-copy", "cannot be entered");
        assertRefused("a.gz", "--no-copy --split=1K", "cannot be entered");
        assertThat(run("t/*", "--no-copy --add")).endsWith("1.tar.gz/a.txt 1, 2.tar/b.txt 10");
        assertThat(notes).anyMatch(note -> note.contains("1.tar.gz") && note.contains("copied"));
        assertThat(workspace().catalog().inPlace().cardinality()).isEqualTo(3);
    }

    @Test
    void aTarUnderAnOrdinaryNameIsNeverTakenForOneFile() throws Exception {
        sh("mkdir t; tar -czf t/1.dat -C in a.txt; tar -cf t/2 -C in b.txt");
        assertThatThrownBy(() -> run("t/*", "--no-copy")).hasMessageContainingAll("1.dat is a tar", "Rename it");
        assertThat(run("t/*", "")).isEqualTo("1.dat/a.txt 1, 2/b.txt 10");
    }

    @Test
    void theLimitOnAFilesSizeHoldsWhereOnlyTheExecutorSeesIt() throws Exception {
        sh("seq 1000 | bzip2 >in/c.txt.bz2");
        assertThat(run("in", "--no-copy --max-file-size=1K", Completion.SOME_FAILED))
                .isEqualTo(WHOLE);
        assertThat(failures(work)).singleElement().asString().contains("BAD_INPUT", "--max-file-size");
        assertThat(run("in", "--no-copy")).startsWith(WHOLE + ", c.txt 1 2");
        assertThat(calls()).isEqualTo(3);
    }

    @Test
    void onTheWebOnlyHeadersAreFetchedAndHeadersStayWithTheirServer() throws Exception {
        sh("mkdir -p web/m; cd web; for n in 1 2 3 4 5 6 7 8; do head -c 2000000 /dev/urandom >m/$n.bin;"
                + " done; tar --sort=name -cf s.tar m");
        script("echo $1 $(wc -c <$1)");
        try (Nginx nginx = new Nginx(folder.resolve("web"), folder.resolve("nginx"))) {
            Request token = Requests.of("--no-copy").with(Flag.HEADER, "X-Token: " + Nginx.SECRET);
            new Run(List.of(Stage.INGEST), nginx.url("private/s.tar"), folder + "/work", token, notes::add).execute();
            assertThat(nginx.requests().stream()
                            .filter(line -> !line.contains("range=bytes=0- "))
                            .mapToLong(line -> Long.parseLong(line.replaceFirst(".*sent=", "")))
                            .sum())
                    .isLessThan(200_000);
            assertThatThrownBy(() -> execute(List.of(Stage.PROCESS), "", work, line("")))
                    .hasMessageContaining("--header");
            new Run(List.of(Stage.PROCESS), "", folder + "/work", token.without(Flag.NO_COPY), notes::add).execute();
            assertThat(workspace().job("main").read().counts()).isEqualTo(new FileCounts(8, 0, 0));
            assertThat(Programs.run(folder, "sh", "-c", "grep -rl " + Nginx.SECRET + " work || true"))
                    .isEmpty();

            assertThatThrownBy(() -> new Run(
                                    RUN,
                                    nginx.url("noranges/s.tar"),
                                    folder + "/other",
                                    Requests.of(line("--no-copy")),
                                    notes::add)
                            .execute())
                    .hasMessageContaining("gives no ranges");
            Files.writeString(
                    folder.resolve("list"),
                    nginx.url("m/1.bin\n")
                            + nginx.url("noranges/m/2.bin\n")
                            + nginx.url("m/3.bin?token=" + Nginx.SECRET));
            work = "listed";
            assertThat(run("list", "--no-copy --list"))
                    .isEqualTo("m/1.bin 2000000, noranges/m/2.bin 2000000, m/3.bin 2000000");
            assertThat(workspace().catalog().inPlace().stream()).containsExactly(1);
        }
    }

    private WorkspaceQueries queries() throws IOException {
        return new WorkspaceQueries(folder + "/" + work, Request.EMPTY);
    }

    private List<String> failures(String in) throws IOException {
        return new WorkspaceQueries(folder + "/" + in, Request.EMPTY)
                .job()
                .failures()
                .map(failure -> failure.name() + " " + failure.cause() + " " + failure.detail())
                .toList();
    }

    private String exportedInputs(String in) throws Exception {
        ExportRequest export = new ExportRequest(new WorkspaceQueries(folder + "/" + in, Requests.of("--inputs")));
        export.export(folder + "/loose-" + in);
        try (OutputStream tar = Files.newOutputStream(folder.resolve("loose.tar"))) {
            export.export().asTar(tar, workspace().storage());
        }
        return Programs.run(
                folder, "sh", "-c", "cksum <loose.tar; cd loose-" + in + "; find . -type f | sort | xargs cksum");
    }
}
