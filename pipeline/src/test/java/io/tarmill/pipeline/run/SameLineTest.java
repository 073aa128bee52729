package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.testkit.Programs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A line gives what it would in an empty workspace, whatever this one has been through. */
class SameLineTest extends LinesTestBase {
    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in; echo 1 >in/a.txt; echo 10 >in/b.txt");
        script("echo $1 $(cat $1)");
    }

    @Test
    void aRenamedFileCountsOnceAndARenameThatIsUndoneCostsNoCall() throws Exception {
        assertThat(run("in", "")).isEqualTo("a.txt 1, b.txt 10");
        sh("mkdir in/sub; mv in/b.txt in/sub");
        assertThat(run("in", "")).isEqualTo("a.txt 1, sub/b.txt 10");
        sh("mv in/sub/b.txt in; cp -r in copy");
        assertThat(run("copy", "")).isEqualTo("a.txt 1, b.txt 10");
        assertThat(calls()).isEqualTo(3);
    }

    @Test
    void anExportedTarHoldsNoTimeOfItsOwn() throws Exception {
        run("in", "");
        ByteArrayOutputStream tar = new ByteArrayOutputStream();
        new ExportRequest(new WorkspaceQueries(folder + "/work", Request.EMPTY))
                .export()
                .asTar(tar, workspace().storage());
        Files.write(folder.resolve("out.tar"), tar.toByteArray());
        assertThat(Programs.run(folder, "tar", "--utc", "-tvf", "out.tar")).contains("2000-01-01 00:00 a.txt/n");
    }

    @Test
    void aFileThatIsRewrittenWithItsLengthAndTimeRunsAgain() throws Exception {
        run("in", "");
        sh("touch -r in/b.txt time; echo 20 >in/b.txt; touch -r time in/b.txt");
        assertThat(run("in", "")).isEqualTo("a.txt 1, b.txt 20");
    }

    @Test
    void aFileThatIsCompressedInPlaceKeepsItsNameItsGroupAndItsResult() throws Exception {
        Programs.require("bzip2");
        sh("echo 2 >in/a.csv");
        script("echo $* $(cat $*)");
        run("in", "--group-by=stem");
        sh("bzip2 in/a.txt");
        assertThat(run("in", "--group-by=stem")).isEqualTo("a.csv a.txt 2 1, b.txt 10");
        assertThat(calls()).isEqualTo(2);
    }

    @Test
    void aListGivesItsPresentLines() throws Exception {
        sh("mkdir else; echo 100 >else/c.txt; printf 'in/a.txt\\nin/b.txt\\n' >list");
        run("list", "--list");
        sh("printf \"$PWD/in/b.txt\\nin/a.txt\\n\" >list");
        assertThat(run("list", "--list")).isEqualTo("b.txt 10, a.txt 1");
        assertThat(calls()).isEqualTo(2);
        sh("echo else/c.txt >>list");
        assertThat(run("list", "--list")).isEqualTo("in/b.txt 10, in/a.txt 1, else/c.txt 100");
        sh("echo else/c.txt >list");
        assertRefused("list", "--list", "--prune", "--keep-gone");
        assertThat(run("list", "--list --prune")).isEqualTo("c.txt 100");
    }

    @Test
    void archivesOfOneNameKeepTheirMembersApart() throws Exception {
        sh("mkdir -p t/2023 t/2024; tar -cf t/2023/s.tar -C in a.txt");
        script("echo $*");
        assertThat(run("t/*/s.tar", "--group-by=stem")).isEqualTo("s.tar/a.txt");
        sh("echo 2 >in/a.txt; tar -cf t/2024/s.tar -C in a.txt");
        assertThat(run("t/*/s.tar", "--group-by=stem")).isEqualTo("2023/s.tar/a.txt, 2024/s.tar/a.txt");
    }

    @Test
    void addNeverReplacesASourceNorTakesOneTwice() throws Exception {
        sh("mkdir -p 2023/logs 2024/logs; echo 1 >2023/logs/a.log; echo 10 >2024/logs/a.log;"
                + " touch 2023/logs/{x,y,z} 2024/logs/{x,y,z}");
        String add = "--add --include=*.log";
        run("2023/logs", add);
        assertRefused("2024/logs", add, "--name");
        assertRefused("2024/logs", add + " --prune", "--name");
        assertThat(run("2024/logs", add + " --name=2024")).isEqualTo("logs/a.log 1, 2024/a.log 10");
        sh("mv 2023/logs 2023/old; ln -s 2024/logs link");
        assertRefused("2023/old", add, "count twice");
        assertRefused("link", add, "count twice");
        assertThat(run("link", "--include=*.log")).isEqualTo("logs/a.log 1, 2024/a.log 10");
        assertThat(calls()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"in", "in/**", "in/{*.txt,*/*.json,*/jobs/*/*.csv}"})
    void noWorkspaceIsPartOfASource(String source) throws Exception {
        sh("ln -s in link");
        work = "link/work";
        run(source, "");
        sh("cp -r in/work in/other");
        assertThat(run(source, "")).isEqualTo("a.txt 1, b.txt 10");
    }

    @Test
    void anEditRunsAllAgainAndUndoingItIsFreeUntilGc() throws Exception {
        run("in", "");
        script("echo new $(cat $1)");
        assertThat(run("in", "")).isEqualTo("new 1, new 10");
        assertThat(notes).contains("p.sh has changed: running 2 files again");
        script("echo $1 $(cat $1)");
        assertThat(run("in", "")).isEqualTo("a.txt 1, b.txt 10");
        assertThat(calls()).isEqualTo(4);
        gc();
        assertThat(run("in", "--reduce=n=jsonl", Completion.SOME_FAILED)).isEmpty();
        script("echo new $(cat $1)");
        assertThat(run("in", "")).isEqualTo("new 1, new 10");
        assertThat(calls()).isEqualTo(6);
    }

    @Test
    void anEditDoesNotStoreALargeShippedFileAgain() throws Exception {
        sh("head -c 1000000 /dev/urandom >model");
        String line = "--files=" + folder + "/model";
        for (String word : List.of("old", "new")) {
            script("echo " + word + " $(wc -c <model)");
            assertThat(run("in", line)).isEqualTo(word + " 1000000, " + word + " 1000000");
        }
        assertThat(workspace().job("main").size()).isBetween(1_000_000L, 1_200_000L);
        gc();
        assertThat(run("in", line + " --redo")).isEqualTo("new 1000000, new 1000000");
    }

    @Test
    void aMendedTypoRunsTheFailedFiles() throws Exception {
        script("cta $1");
        run("in", "--max-attempts=1", Completion.SOME_FAILED);
        script("cat $1");
        assertThat(run("in", "--max-attempts=1")).isEqualTo("1, 10");
    }

    @Test
    void aRaisedLimitRunsWhatRanIntoIt() throws Exception {
        script("sleep 0.4; cat $1");
        run("in", "--max-attempts=1 --timeout=50ms", Completion.SOME_FAILED);
        assertThat(run("in", "--max-attempts=1")).isEqualTo("1, 10");
    }

    @Test
    void aPrunedResultCountsAgainAndSurvivesGcThenUnlessAllWasRedone() throws Exception {
        run("in", "");
        sh("mv in/a.txt .");
        assertRefused("in", "", "--prune", "--keep-gone");
        assertThat(run("in", "--prune")).isEqualTo("b.txt 10");
        sh("cp a.txt in; echo 5 >in/0.txt");
        assertThat(run("in", "")).isEqualTo("0.txt 5, a.txt 1, b.txt 10");
        assertThat(calls()).isEqualTo(3);
        gc();
        sh("rm -r work/jobs/main/partials work/jobs/main/aggregate");
        assertThat(run("in", "")).isEqualTo("0.txt 5, a.txt 1, b.txt 10");
        assertThat(calls()).isEqualTo(3);

        sh("rm in/a.txt");
        run("in", "--redo");
        sh("cp a.txt in");
        run("in", "");
        assertThat(calls()).isEqualTo(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--env=MODEL=%s/lib/model", "--depends=%s/lib"})
    void aFileThatTheProgramReadsWhereItLiesIsPartOfIt(String option) throws Exception {
        sh("mkdir lib; echo x >lib/model");
        script("echo $(cat $1 " + folder + "/lib/model)");
        String line = option.formatted(folder);
        run("in", line);
        sh("touch lib/model");
        run("in", line);
        assertThat(calls()).isEqualTo(2);
        sh("touch -r lib/model time; echo y >lib/model; touch -r time lib/model");
        assertThat(run("in", line)).isEqualTo("1 y, 10 y");
    }

    @ParameterizedTest
    @CsvSource({"true, >>, 2", "echo old >log, >>, 2", "echo old >log, >, 4"})
    void aNamedFileThatTheRunWritesIsNoDependency(String before, String redirect, int calls) throws Exception {
        sh(before);
        script("date +%N " + redirect + "$LOG; cat $1");
        String line = "--env=LOG=" + folder + "/log";
        assertThat(run("in", line)).isEqualTo("1, 10");
        sh(": >log");
        run("in", line);
        assertThat(calls()).isEqualTo(calls);
    }

    @ParameterizedTest
    @CsvSource({"echo x >ref, x y", "true, y"})
    void aReferenceThatSomebodyAddsToDuringTheRunStaysPartOfTheProgram(String before, String whole) throws Exception {
        sh(before + "; touch once");
        script("rm " + folder + "/once 2>/dev/null && echo y >>$REF; echo $(cat $1 $REF)");
        String line = "--slots=1 --env=REF=" + folder + "/ref";
        assertThat(run("in", line)).isEqualTo("1 " + whole + ", 10 " + whole);
        sh("echo z >ref");
        assertThat(run("in", line)).isEqualTo("1 z, 10 z");
    }

    @Test
    void aScriptAtAnAbsolutePathBringsItsModulesAndItsRunBit() throws Exception {
        Programs.require("python3");
        sh("mkdir lib; cd lib; printf '#!/usr/bin/env python3\\nimport helper\\n' >main.py");
        sh("echo 'print(1)' >lib/helper.py");
        script("$MAIN");
        String line = "--max-attempts=1 --env=MAIN=" + folder + "/lib/main.py";
        run("in", line, Completion.SOME_FAILED);
        sh("chmod +x lib/main.py");
        assertThat(run("in", line)).isEqualTo("1, 1");
        sh("echo 'print(22)' >lib/helper.py");
        assertThat(run("in", line)).isEqualTo("22, 22");
    }

    @Test
    void aModelThatIsReplacedDuringTheRunLeavesNoMixedResults() throws Exception {
        sh("echo x >model; echo y >next");
        script("echo $(cat $1 $MODEL); mv " + folder + "/next $MODEL 2>/dev/null; true");
        String line = "--slots=1 --env=MODEL=" + folder + "/model";
        assertThat(run("in", line)).isEqualTo("1 y, 10 y");
        sh("echo x >model");
        assertThat(run("in", line)).isEqualTo("1 x, 10 x");
    }

    @Test
    void muchStaleWorkIsForTheUserToDecide() throws Exception {
        run("in", "");
        pretendEachTook(Duration.ofMinutes(6));
        script("echo new $(cat $1)");
        assertRefused("in", "--slots=1", "p.sh has changed", "12 min", "--redo-stale", "--keep-stale");
        sh("echo 100 >in/c.txt");
        assertThat(run("in", "--slots=1 --keep-stale")).isEqualTo("a.txt 1, b.txt 10, new 100");
        assertThat(run("in", "--slots=1")).isEqualTo("a.txt 1, b.txt 10, new 100");
        assertThat(summary().current()).isTrue();
        script("echo newer $(cat $1)");
        assertRefused("in", "--slots=1", "--keep-stale");
        assertThat(run("in", "--slots=2")).isEqualTo("newer 1, newer 10, newer 100");
    }

    @Test
    void soIsTheRenamingOfMuchWork() throws Exception {
        run("in", "");
        pretendEachTook(Duration.ofHours(1));
        sh("mv in/a.txt in/z.txt");
        assertRefused("in", "", "--redo-stale", "--keep-stale");
        assertThat(run("in", "--keep-stale")).isEqualTo("b.txt 10, a.txt 1");
        assertThat(summary().stale()).isEqualTo(1);
        gc();
        sh("mv in/z.txt in/y.txt");
        assertThat(run("in", "--keep-stale")).isEqualTo("b.txt 10, a.txt 1");
        assertThat(run("in", "--redo-stale")).isEqualTo("b.txt 10, y.txt 1");
        assertThat(calls()).isEqualTo(3);
    }

    @Test
    void aChainEndsAsItsUpstreamStandsAndWithdrawsNothingDuringARedo() throws Exception {
        script("[ $1 = a.txt ] && cat $1");
        run("in", "--max-attempts=1", Completion.SOME_FAILED);
        assertThat(chain()).isEqualTo(Completion.SOME_FAILED);

        script("cat $1");
        execute(List.of(Stage.RETRY, Stage.PROCESS, Stage.AGGREGATE), "in", work, "");
        assertThat(List.of(summary().state(), summary().current())).containsExactly("incomplete", false);
        assertThat(chain()).isEqualTo(Completion.HALTED);
        run("in", "");
        assertThat(chain()).isEqualTo(Completion.DONE);

        change(job -> job.ledger().reopen(job.numbers()));
        assertThat(chain()).isEqualTo(Completion.HALTED);
        assertThat(folder.resolve("next/jobs/main/aggregate/n")).hasContent("1\n10");
        assertThat(folder.resolve("next/jobs/main/summary.json")).content().contains("\"current\" : false");
    }

    @Test
    void anIngestBesideTheJobLeavesNoSummaryThatClaimsToBeCurrent() throws Exception {
        run("in", "");
        sh("echo 2 >in/a.txt");
        execute(List.of(Stage.INGEST), "in", work, "");
        assertThat(List.of(summary().state(), summary().current())).containsExactly("incomplete", false);

        // The job has read the catalog when it says that its script has changed, and the ingest finds it running.
        script("echo new $(cat $1)");
        sh("echo 3 >in/c.txt");
        Observer ingesting = note -> Uncheck.run(() -> execute(List.of(Stage.INGEST), "in", work, ""));
        List<Stage> stages = List.of(Stage.PROCESS, Stage.AGGREGATE);
        RunResult result = new Run(stages, "", folder + "/" + work, Request.EMPTY, ingesting).execute();
        assertThat(result.completion()).isEqualTo(Completion.HALTED);
        assertThat(List.of(summary().state(), summary().current())).containsExactly("incomplete", false);
    }

    private Completion chain() throws IOException {
        return execute(RUN, work, "next", "--from=main:n --stdout=n --reduce=n=concat -- cat")
                .completion();
    }
}
