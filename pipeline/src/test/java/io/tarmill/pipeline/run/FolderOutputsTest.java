package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.pipeline.query.Export;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.store.fs.Storage;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A whole tree as an output, and the ways out for it. */
class FolderOutputsTest extends LinesTestBase {
    private static final String TREE =
            "find . -printf '%p %y\\n' | sort; find . -type f -perm -100; cat summary.txt deep/*/n; ./run";

    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in; echo 1 >in/a.txt; echo 2 >in/b.txt");
        script("""
                mkdir -p $1_qc/empty/too "$1_qc/deep/é r"; cd $1_qc
                echo lines $(cat ../$1) >summary.txt; ln -s ../../summary.txt "deep/é r/n"
                printf '#!/bin/sh\\necho ran' >run; chmod +x run
                """);
    }

    private Completion runTree(String options) throws IOException {
        return execute(RUN, "in", work, line(("--output=qc={}_qc/ " + options).strip()))
                .completion();
    }

    @Test
    void itComesBackWholeFromAnExportAndAChainAndOneFileOfItIsReadAndFolded() throws Exception {
        assertThat(runTree("--reduce=qc/summary.txt=sum")).isEqualTo(Completion.DONE);
        assertThat(read("work/jobs/main/aggregate/qc/summary.txt")).isEqualTo("lines\t3\n");
        assertThat(new UnitQueries(queries("")).open("b.txt", "qc/summary.txt")).hasContent("lines 2");
        assertThat(notes).noneMatch(note -> note.contains("are not kept"));

        sh("mkdir hand; cp in/a.txt hand; cd hand; sh ../p.sh a.txt; cp -rL a.txt_qc plain; cd plain; (" + TREE
                + ") >../tree");
        for (int twice = 0; twice < 2; twice++) {
            assertThat(new ExportRequest(queries("")).export(folder + "/out").notes())
                    .isEmpty();
        }
        try (OutputStream tar = Files.newOutputStream(folder.resolve("out.tar"))) {
            new ExportRequest(queries("")).export().asTar(tar, Storage.at(folder.toString(), Map.of()));
        }
        sh("mkdir untarred; tar -xf out.tar -C untarred; for d in out untarred; do (cd $d/a.txt/qc; " + TREE
                + ") | cmp - hand/tree; done");

        Files.writeString(folder.resolve("next.sh"), "cd $1; " + TREE);
        String chain = "--from=main:qc --files=" + folder + "/next.sh --reduce=stdout=concat -- sh next.sh";
        assertThat(execute(RUN, work, "second", chain).completion()).isEqualTo(Completion.DONE);
        String tree = read("hand/tree");
        assertThat(read("second/jobs/main/aggregate/stdout")).isEqualTo(tree + tree.replace("lines 1", "lines 2"));
        work = "second";
        assertThat(new ExportRequest(queries("")).export(folder + "/out2").files())
                .as("no file of an input is an output")
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "true|missing-output",
                "touch $1_qc|missing-output",
                "mkdir $1_qc; mkfifo $1_qc/p|missing-output",
                "ln -s /etc $1_qc|missing-output",
                "mkdir $1_qc|bad-output"
            })
    void aFolderThatIsAbsentOddOrLacksTheFoldedFileFails(String program, String cause) throws Exception {
        script(program);
        assertThat(runTree("--reduce=qc/summary.txt=sum")).isEqualTo(Completion.SOME_FAILED);
        assertThat(workspace().job("main").read().failures())
                .hasSize(2)
                .allMatch(file -> file.cause().label().equals(cause));
    }

    @Test
    void shardsKeepAUnitTogetherAndALaterExportWritesOnlyWhatDiffers() throws Exception {
        sh("echo 3 >in/c.d.txt");
        runTree("");
        Export.Written first = new ExportRequest(queries("--shards=9K")).export(folder + "/out");
        assertThat(first.files()).isEqualTo(2);
        assertThat(Programs.run(folder, "tar", "-tf", "out/shard-000001.tar").lines())
                .hasSize(4)
                .allMatch(member -> member.startsWith("c%2Ed%2Etxt.") && !member.contains("/"));
        assertThat(read("out/samples.jsonl").lines().toList().get(1))
                .isEqualTo("{\"file\":\"b.txt\",\"key\":\"b%2Etxt\","
                        + "\"shard\":\"shard-000000.tar\",\"offset\":3584,\"size\":3584}");
        sh("cp -r out before; rm out/index.json; truncate -s 512 out/shard-000001.tar; touch"
                + " out/.tarmill-unfinished-1");
        assertThat(new ExportRequest(queries("--shards=9K"))
                        .export(folder + "/out")
                        .notes())
                .containsExactly("of those, 1 were there already");
        sh("diff -r -x .tarmill-shards before out");
        new ExportRequest(queries("--shards=1M")).export(folder + "/out");
        assertThat(Programs.run(folder, "ls", "out").lines())
                .containsExactly("index.json", "samples.jsonl", "shard-000000.tar");
    }
}
