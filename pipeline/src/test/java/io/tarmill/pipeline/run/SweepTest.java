package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.store.workspace.Job;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepTest extends LinesTestBase {
    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in; echo 1 >in/a; echo 2 >in/b; : >calls");
        script("echo $(cat $1)x$2");
    }

    private String sweep(String options) throws IOException {
        assertThat(execute(RUN, "in", work, line(options) + " {} {k}").completion())
                .isEqualTo(Completion.DONE);
        return String.join(" ", Files.readAllLines(folder.resolve(work + "/jobs/main/aggregate/n")));
    }

    private List<String> names() throws IOException {
        Job job = workspace().job("main").read();
        return job.numbers().mapToObj(job.units()::name).toList();
    }

    @Test
    void everyUnitRunsWithEveryCombinationAndOnlyWhatIsNewRunsLater() throws Exception {
        assertThat(sweep("--param=k=5,a/b")).isEqualTo("1x5 1xa/b 2x5 2xa/b");
        assertThat(names()).containsExactly("a@k=5", "a@k=a%2Fb", "b@k=5", "b@k=a%2Fb");
        sh("echo 0 >in/0");
        assertThat(sweep("--param=k=4..5")).isEqualTo("0x4 0x5 1x4 1x5 2x4 2x5");
        assertThat(calls()).isEqualTo(8);
        assertThat(sweep("--param=k=a/b")).isEqualTo("0xa/b 1xa/b 2xa/b");
        assertThat(calls()).isEqualTo(9);
        gc();
        sh("echo 7 >in/a");
        assertThat(sweep("--param=k=a/b,5")).isEqualTo("0xa/b 0x5 7xa/b 7x5 2xa/b 2x5");
        assertThat(workspace().catalog().counting().cardinality()).isEqualTo(3);
    }

    @Test
    void anyHistoryOfValuesFilesAndVersionsGivesWhatAFreshRunDoes() throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 12; round++) {
            sh(List.of(
                            "echo " + round + " >in/" + "abc".charAt(random.nextInt(3)),
                            "rm -f in/c",
                            "mv in/b in/d || :",
                            "echo '#' >>p.sh")
                    .get(random.nextInt(4)));
            String values = List.of("", "--param=k=1,2", "--param=k=2..4", "--param=k=2 --param=rep=1..2")
                    .get(random.nextInt(4));
            work = "work";
            String again = sweep((values + " --prune").strip());
            List<String> names = names();
            if (round % 5 == 4) {
                gc();
            }
            work = "fresh" + round;
            assertThat(again).as("round " + round).isEqualTo(sweep(values));
            assertThat(names).isEqualTo(names());
        }
    }

    @Test
    void aKeptResultIsNeverThatOfAnotherValue() throws Exception {
        sweep("--param=k=1");
        script("echo $(cat $1)y$2");
        assertThat(sweep("--param=k=1,2 --keep-stale")).isEqualTo("1x1 1y2 2x1 2y2");
    }

    @Test
    void theTablesHaveAColumnForEachBesideThoseOfARow() throws Exception {
        sh("printf 'id\\n0801\\n' >t.csv");
        script("echo v; echo $2$3");
        execute(RUN, "t.csv", work, line("--rows --param=k=09..10 --param=m=x --reduce=n=csv") + " {} {k} {id}");
        assertThat(read("work/jobs/main/aggregate/n")).isEqualTo("""
                file,id,k,m,v
                "id-0801.json@k=09,m=x",0801,09,x,090801
                "id-0801.json@k=10,m=x",0801,10,x,100801
                """);
    }

    @Test
    void aFunctionGetsKeywordsAndTheSameSeedAsACommand() throws Exception {
        Programs.require("python3");
        script("echo $TARMILL_SEED");
        String seeds = sweep("--param=k=1,0801");
        assertThat(seeds.split(" ", -1)).hasSize(4).doesNotHaveDuplicates().allMatch(seed -> seed.matches("\\d{1,10}"));
        Files.writeString(folder.resolve("m.py"), """
                import os, subprocess
                def f(name, data, k):
                    assert k in (1, "0801") and subprocess.getoutput("echo $TARMILL_SEED") == os.environ["TARMILL_SEED"]
                    print(os.environ["TARMILL_SEED"])
                """);
        execute(
                RUN,
                "in",
                "other",
                "--param=k=1,0801 --in-memory --stdout=n --reduce=n=concat --python=" + folder + "/m.py:f");
        assertThat(read("other/jobs/main/aggregate/n").lines()).containsExactly(seeds.split(" ", -1));
    }

    @Test
    void anInputIsFoundAndExportedOnceButItsOutputsNeedTheirValues() throws Exception {
        sweep("--param=k=1,2");
        assertThat(new ExportRequest(queries("--inputs"))
                        .export(folder + "/out")
                        .files())
                .isEqualTo(2);
        UnitQueries units = new UnitQueries(queries(""));
        assertThat(units.open("b", null)).hasContent("2");
        assertThat(units.open("b@k=2", "n")).hasContent("2x2");
        assertThatThrownBy(() -> units.open("b", "n")).hasMessageContaining("such as");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--param=k|a name and its values",
                "--param=k=1,,2|commas between",
                "--param=k=0.1..0.5|whole numbers",
                "--param=k=1..3,2|each value once",
                "--param=k=1 --param=k=2|twice",
                "--param=k=1..999999999|limit of 1,000,000"
            })
    void refuses(String options, String why) throws Exception {
        sweep("--param=k=1");
        assertRefused("in", options, why);
    }
}
