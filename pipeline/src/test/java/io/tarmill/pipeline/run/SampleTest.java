package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.aggregate.report.JobForecast;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.testkit.Nginx;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs on some of the units. */
class SampleTest extends LinesTestBase {
    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in; for n in $(seq 100 199); do echo $n >in/$n.txt; done; tar --sort=name -cf s.tar -C in .");
        script("cat $1");
    }

    @Test
    void aSampleFollowsFromTheNamesAndItsResultsAreKept() throws Exception {
        List<String> five = sample("in", "--sample=5");
        assertThat(five).hasSize(5).isSorted();
        assertThat(workspace().catalog().unfetched().cardinality()).isEqualTo(95);
        assertThat(folder.resolve("work/jobs/main/aggregate")).doesNotExist();
        assertThat(List.of(
                        summary().state(),
                        summary().current(),
                        summary().sample().of()))
                .containsExactly("incomplete", false, 100);
        List<String> twenty = sample("in", "--sample=20%");
        assertThat(twenty).hasSize(20).containsAll(five);
        assertThat(sample("in", "--sample=5")).isEqualTo(five);
        assertThat(exported()).isEqualTo(five);
        assertThat(calls()).isEqualTo(20);

        assertThat(execute(List.of(Stage.PROCESS), "", work, "").halted()).contains("80 files unfetched");
        assertThat(run("in", "").split(", ")).hasSize(100).isSorted();
        assertThat(calls()).isEqualTo(100);
        assertThat(summary().sample()).isNull();
        assertThat(exported()).hasSize(100);

        assertThat(sample("in", "--sample=5 --seed=1")).hasSize(5).isNotEqualTo(five);
        assertThat(summary().current()).isTrue();
        assertThat(Files.readAllLines(folder.resolve("work/jobs/main/aggregate/n")))
                .hasSize(100);
        work = "other";
        assertThat(sample("s.tar", "--sample=20 --no-copy")).isEqualTo(twenty);
    }

    @Test
    void onlyChoosesInTheSameWay() throws Exception {
        assertThat(sample("in", "--only=10[0-2].txt")).containsExactly("100", "101", "102");
        assertThat(summary().sample().forecast()).isNull();
        assertThat(sample("in", "--only=15* --sample=50%")).hasSize(5).allMatch(number -> number.startsWith("15"));
        assertThat(summary().sample().of()).isEqualTo(10);
        assertThatThrownBy(() -> sample("in", "--only=x*"))
                .hasMessageContainingAll("--only matches no name", "100.txt");
    }

    @Test
    void groupsAreChosenWhole() throws Exception {
        sh("for n in $(seq 100 199); do echo $n >in/$n.csv; done");
        script("echo $(cat $*)");
        assertThat(sample("in", "--sample=3 --group-by=stem")).hasSize(3).allMatch(line -> line.matches("(\\d+) \\1"));
        assertThat(workspace().catalog().unfetched().cardinality()).isEqualTo(194);
        assertThat(run("in", "--group-by=stem").split(", ")).hasSize(100);
        assertThat(calls()).isEqualTo(100);
    }

    @Test
    void anEditARedoAndARetryKeepToTheSample() throws Exception {
        run("in", "");
        pretendEachTook(Duration.ofMinutes(1));
        script("cat $1; [ -e " + folder + "/mended ]");
        assertRefused("in", "--slots=2", "100 results");
        RunResult failed = execute(RUN, "in", work, line("--sample=4 --max-attempts=1"));
        assertThat(failed.completion()).isEqualTo(Completion.SOME_FAILED);
        sh("touch mended");
        RunResult retried = execute(List.of(Stage.RETRY, Stage.PROCESS, Stage.AGGREGATE), "", work, "");
        assertThat(retried.completion()).isEqualTo(Completion.DONE);
        assertThat(sample("in", "--sample=2 --redo")).hasSize(2);
        assertThat(calls()).isEqualTo(110);
        assertThat(List.of(summary().stale(), summary().done(), summary().current()))
                .containsExactly(96, 100, false);
        assertRefused("in", "--slots=2", "96 results");
    }

    @Test
    void itEndsWithAForecastAndAnEstimateOfEachSum() throws Exception {
        script("[ $(( $(cat $1) % 10 )) != 0 ] || exit 1; echo files 1; echo number $(cat $1); echo only$(cat $1) 1");
        RunResult result = execute(RUN, "in", work, line("--sample=50 --max-attempts=1 --slots=2 --reduce=n=sum"));
        JobForecast forecast = result.status().sample().forecast();
        assertThat(forecast.slots()).isEqualTo(2);
        assertThat(10.0)
                .isBetween(forecast.failures().low(), forecast.failures().high());
        assertThat(90.0 * 29)
                .isBetween(forecast.outputBytes().low(), forecast.outputBytes().high());
        List<String[]> lines = Files.readAllLines(folder.resolve("work/jobs/main/sample/n.estimate")).stream()
                .map(line -> line.split("\t", -1))
                .toList();
        assertThat(lines.get(1)[0]).isEqualTo("number");
        assertThat(13_500.0).isBetween(Double.valueOf(lines.get(1)[2]), Double.valueOf(lines.get(1)[3]));
        assertThat(lines.get(2)).endsWith("2", "", "");
        assertThat(notes).anyMatch(note -> note.contains("too small for an interval"));
    }

    @Test
    void ofAListOnlyTheChosenAreFetched() throws Exception {
        try (Nginx nginx = new Nginx(folder.resolve("in"), folder.resolve("nginx"))) {
            sh("for n in $(seq 100 199); do echo " + nginx.url("") + "$n.txt; done >list");
            List<String> chosen = sample("list", "--list --sample=7");
            int batches = workspace().catalog().sourceRecords().size();
            sample("list", "--list --sample=7");
            assertThat(workspace().catalog().sourceRecords()).hasSize(batches);
            assertThat(nginx.requests().stream()
                            .map(line -> line.replaceFirst(".*GET /(\\d+).*", "$1"))
                            .distinct())
                    .containsExactlyInAnyOrderElementsOf(chosen);
            assertThat(run("list", "--list").split(", ")).hasSize(100).isSorted();
        }
    }

    @Test
    void filesThatTurnOutToBeArchivesAreAllFetchedBeforeASampleIsDrawn() throws Exception {
        sh("mkdir t; cd in; for n in $(seq 10 19); do tar -czf ../t/$n.gz $n*; done");
        assertThat(execute(RUN, "t/*", work, line("--sample=3")).sourceFailure())
                .hasMessageContaining("turned out to be an archive");
        assertThat(sample("t/*", "--sample=3")).hasSize(3);
        assertThat(summary().sample().of()).isEqualTo(100);
    }

    private List<String> sample(String source, String options) throws IOException {
        assertThat(execute(RUN, source, work, line(options)).completion()).isEqualTo(Completion.DONE);
        return Files.readAllLines(folder.resolve(work + "/jobs/main/sample/n"));
    }

    private List<String> exported() throws Exception {
        try (OutputStream tar = Files.newOutputStream(folder.resolve("out.tar"))) {
            new ExportRequest(new WorkspaceQueries(folder + "/" + work, Request.EMPTY))
                    .export()
                    .asTar(tar, workspace().storage());
        }
        return Programs.run(folder, "tar", "-xOf", "out.tar").lines().toList();
    }
}
