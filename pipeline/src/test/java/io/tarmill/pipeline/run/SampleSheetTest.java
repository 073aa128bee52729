package io.tarmill.pipeline.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.tarmill.aggregate.report.Completion;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.job.Cause;
import io.tarmill.store.workspace.Job;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleSheetTest extends LinesTestBase {
    private static final String SHEET = "--rows --key=sample --file-columns=r1,r2";
    private static final String REF_IN_BZIP2 = "QlpoOTFBWSZTWVtlk5sAAAEBgAMAEAAgACGYGYRhdyRThQkFtlk5sA==";
    private static final String TABLE = " --reduce=n=csv";

    @BeforeEach
    void makeSheet() throws Exception {
        Files.write(folder.resolve("ref.fa.bz2"), Base64.getDecoder().decode(REF_IN_BZIP2));
        sh("""
                mkdir -p in/reads; : >calls
                for f in a1 a2 b1 b2; do printf $f >in/reads/$f.fq; done
                cat >in/s.csv <<E
                sample,r1,r2,site
                B,reads/b1.fq,reads/b2.fq,x
                A,reads/a1.fq,../ref.fa.bz2,y
                C,$PWD/in/reads/a1.fq,,z
                E
                """);
        script("echo v; echo $1:$(cat $2 $3)");
    }

    private String sheet(String options, String words, Completion expected) throws IOException {
        assertThat(execute(RUN, "in/s.csv", work, line(options) + " " + words).completion())
                .isEqualTo(expected);
        return read(work + "/jobs/main/aggregate/n").replace(folder.toString(), "");
    }

    private String sheet(String options) throws IOException {
        return sheet(SHEET + options, "{sample} {r1} {r2}", Completion.DONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --no-copy", " --no-copy --link-inputs"})
    void aRowRunsWithItsFilesAndAgainOnlyWhenWhatItUsesChanges(String place) throws Exception {
        assertThat(sheet(TABLE + place)).isEqualTo("""
                file,sample,r1,r2,site,v
                B,B,reads/b1.fq,reads/b2.fq,x,B:b1b2
                A,A,reads/a1.fq,../ref.fa.bz2,y,A:a1ref
                C,C,/in/reads/a1.fq,,z,C:a1
                """);
        assertThat(workspace().catalog().inputs().filter(input -> !input.row()).map(Input::name))
                .containsExactly("reads/b1.fq", "reads/b2.fq", "reads/a1.fq", "ref.fa");

        sh("sed -i '1s/$/,age/; 2,$s/$/,7/; s/,y,/,other,/; 2{h;d}; $G' in/s.csv");
        assertThat(sheet(TABLE + place)).isEqualTo("""
                file,sample,r1,r2,site,age,v
                A,A,reads/a1.fq,../ref.fa.bz2,other,7,A:a1ref
                C,C,/in/reads/a1.fq,,z,7,C:a1
                B,B,reads/b1.fq,reads/b2.fq,x,7,B:b1b2
                """);
        assertThat(calls()).isEqualTo(3);

        sh("printf new >in/reads/a1.fq; sed -i /^B/d in/s.csv");
        assertThat(sheet(TABLE + place)).contains("A:newref", "C:new").doesNotContain("B:");
        assertThat(calls()).isEqualTo(5);
    }

    @Test
    void aProgramSeesAnUnusedColumnOnlyIfItIsGivenTheRow() throws Exception {
        script("cat *.json 2>/dev/null; echo end");
        assertThat(sheet("")).isEqualTo("end\nend\nend\n");

        work = "whole";
        assertThat(sheet(SHEET, "{}", Completion.DONE))
                .contains("{\"sample\": \"A\", \"r1\": \"reads/a1.fq\", \"r2\": \"ref.fa\", \"site\": \"y\"}");
        sh("sed -i 's/,y$/,other/' in/s.csv");
        assertThat(sheet(SHEET, "{}", Completion.DONE)).contains("other");
        assertThat(calls()).isEqualTo(7);
    }

    @Test
    void aMissingFileFailsItsRowsWithoutACallUntilItIsBack() throws Exception {
        sh("mv in/reads/a1.fq away");
        assertThat(sheet(SHEET, "{sample} {r1} {r2}", Completion.SOME_FAILED)).isEqualTo("v\nB:b1b2\n");
        assertThat(workspace().job("main").read().failures())
                .allMatch(failure ->
                        failure.cause() == Cause.BAD_INPUT && failure.detail().contains("reads/a1.fq"))
                .extracting(Job.Failure::name)
                .containsExactly("A", "C");
        assertThat(calls()).isEqualTo(1);

        sh("mv away in/reads/a1.fq; rm in/reads/b2.fq");
        assertThat(sheet(SHEET, "{sample} {r1} {r2}", Completion.SOME_FAILED)).isEqualTo("v\nA:a1ref\nv\nC:a1\n");
    }

    @Test
    void theRowsOfAGroupGiveTheirValuesAsWordsInTheSheetsOrder() throws Exception {
        sh("printf 'sample,r1,note\\nS 1,reads/b1.fq,x\\nT,reads/a2.fq,x\\nS 1,reads/a1.fq,x\\n' >in/s.csv");
        script("echo v; s=$1; shift; echo $s:$#:$(cat \"$@\")");
        String options = "--rows --file-columns=r1 --group-by=column:sample" + TABLE;
        assertThat(sheet(options, "{sample} {r1}", Completion.DONE))
                .isEqualTo("file,sample,v\nS 1,S 1,S 1:2:b1a1\nT,T,T:1:a2\n");

        sh("sed -i 's/x$/y/' in/s.csv");
        sheet(options, "{sample} {r1}", Completion.DONE);
        assertThat(calls()).isEqualTo(2);

        sh("sed -i '2{h;d}; $G' in/s.csv");
        assertThat(sheet(options, "{sample} {r1}", Completion.DONE))
                .isEqualTo("file,sample,v\nT,T,T:1:a2\nS 1,S 1,S 1:2:a1b1\n");
        assertThat(calls()).isEqualTo(3);
        assertThatThrownBy(() -> sheet(options + " --redo", "--in={r1}", Completion.DONE))
                .hasMessageContaining("a word of its own");
    }

    @Test
    void aRowWithNoValueToGroupByFailsUntilItIsFilledIn() throws Exception {
        sh("printf 'sample,r1\\nS,reads/a1.fq\\n,reads/a2.fq\\n' >in/s.csv");
        script("echo v; cat \"$@\"; echo");
        String options = "--rows --file-columns=r1 --group-by=column:sample" + TABLE;
        sheet(options, "{r1}", Completion.SOME_FAILED);
        assertThat(read("work/jobs/main/failed.csv")).contains("bad-input", "its column sample is empty");

        sh("sed -i 's/^,/S,/' in/s.csv");
        assertThat(sheet(options, "{r1}", Completion.DONE)).isEqualTo("file,sample,v\nS,S,a1a2\n");
    }

    @Test
    void aFunctionFindsEachPathInItsRow() throws Exception {
        Programs.require("python3");
        Files.writeString(
                folder.resolve("m.py"), "def f(row, k):\n    return {'size': k * len(open(row['r1']).read())}\n");

        execute(RUN, "in/s.csv", work, SHEET + " --param=k=1,3 --reduce=result=csv --python=" + folder + "/m.py:f");

        assertThat(read("work/jobs/main/aggregate/result"))
                .startsWith("file,sample,r1,r2,site,k,size\nB@k=1,B,reads/b1.fq,reads/b2.fq,x,1,2\nB@k=3,");
    }

    @Test
    void anExportHasEachFileOnceAndTheRowsAsTheProgramGetsThem() throws Exception {
        sheet(SHEET, "{}", Completion.DONE);

        assertThat(new ExportRequest(queries("--inputs"))
                        .export(folder + "/out")
                        .files())
                .isEqualTo(7);
        assertThat(read("out/A.json")).contains("\"r2\": \"ref.fa\"").doesNotContain("tarmill");
        assertThat(new UnitQueries(queries("")).open("A.json", null)).hasContent(read("out/A.json"));
    }

    @Test
    void aTokenInACellIsUsedAndNeverStored() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/a.fq", exchange -> {
            exchange.sendResponseHeaders(
                    "token=sesame123".equals(exchange.getRequestURI().getQuery()) ? 200 : 403, 3);
            exchange.getResponseBody().write("web".getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        try {
            sh("printf 'sample,r1\\nA,http://127.0.0.1:" + server.getAddress().getPort()
                    + "/a.fq?token=sesame123\\n' >in/s.csv");

            assertThat(sheet("--rows --file-columns=r1" + TABLE, "{sample} {r1}", Completion.DONE))
                    .contains("A:web")
                    .doesNotContain("sesame");
            assertThat(workspace().catalog().inputs().map(Input::toString))
                    .noneMatch(input -> input.contains("sesame"));
        } finally {
            server.stop(0);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"--key=sample,lane", "--group-by=column:sample", "--key=sample,lane --no-copy --param=k=1,2"})
    void anyHistoryOfEditsGivesWhatAFreshRunDoes(String units) throws Exception {
        Random random = new Random(units.length());
        List<String> rows = new ArrayList<>(List.of("A,0,reads/a1.fq,x"));
        script("echo v; echo $(cat \"$@\")");
        for (int round = 1; round < 9; round++) {
            String file = "reads/" + List.of("a1", "a2", "b1").get(random.nextInt(3)) + ".fq";
            rows.add(random.nextInt(rows.size()), "AB".charAt(random.nextInt(2)) + "," + round + "," + file + ",x");
            Collections.swap(rows, 0, random.nextInt(rows.size()));
            rows.set(0, StringUtils.chop(rows.get(0)) + round);
            rows.subList(rows.size() - (round % 3 == 0 ? 2 : 0), rows.size()).clear();
            Files.writeString(folder.resolve("in/s.csv"), "sample,lane,r1,note\n" + String.join("\n", rows));
            sh(List.of("echo " + round + " >", "touch ", ": ").get(random.nextInt(3)) + "in/" + file);
            String options = "--rows --file-columns=r1 " + units + TABLE;
            work = "work";
            String again = sheet(options, "{r1}", Completion.DONE);
            if (round % 4 == 0) {
                gc();
            }
            work = "fresh" + round;
            assertThat(again).as("round " + round).isEqualTo(sheet(options, "{r1}", Completion.DONE));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "printf '\\n\"D\",,,\"two\\nlines\"\\n A ,,,\\n' >>in/s.csv|--key=sample|the"
                        + " key A twice, in lines 3 and 8",
                "echo ,,,x >>in/s.csv|--key=sample|no sample in line 5",
                ":|--key=Sample|no column Sample. Choose among sample, r1, r2, site",
                ":|--key=sample --add|--add does not go with a sample sheet",
                ":|--prune|was made of a sample sheet"
            })
    void refuses(String edit, String options, String why) throws Exception {
        sheet("");
        sh(edit);

        assertThatThrownBy(() -> sheet("--rows " + options, "{sample} {r1} {r2}", Completion.DONE))
                .hasMessageContaining(why);
        assertThat(read("work/jobs/main/aggregate/n")).contains("B:b1b2");
    }
}
