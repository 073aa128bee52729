package io.tarmill.pipeline.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.ProgramFacts;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.Provenance;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.testkit.Programs;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.CRC32C;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a version covers of the installed software, and what is recorded of all that made a result. */
class ProvenanceTest extends LinesTestBase {
    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in tools; echo 1 >in/a; echo 2 >in/b; : >calls");
    }

    private String withTool(String word, String options) throws Exception {
        sh("printf '#!/bin/sh\\necho >>%s/calls; echo %s' $PWD " + word + " >tools/own-tool; chmod +x tools/own-tool");
        execute(RUN, "in", work, options + "--env=PATH=" + folder + "/tools --stdout=n --reduce=n=concat -- own-tool");
        return read("work/jobs/main/aggregate/n");
    }

    @Test
    void anUpgradeOfTheProgramOnPathMakesTheResultsStaleAndUndoingItIsFree() throws Exception {
        assertThat(withTool("old", "")).isEqualTo("old\nold\n");
        assertThat(withTool("new", "")).isEqualTo("new\nnew\n");
        assertThat(notes).contains("own-tool has changed: running 2 files again");
        assertThat(withTool("old", "")).isEqualTo("old\nold\n");
        assertThat(withTool("third", "--any-software ")).isEqualTo("old\nold\n");
        assertThat(calls()).isEqualTo(4);
        gc();
        assertThat(withTool("third", "")).isEqualTo("third\nthird\n");
    }

    @Test
    void soDoesThatOfADistributionWhichAFunctionImportsOrWhichThatRequires() throws Exception {
        Programs.require("python3");
        sh("""
                mkdir site-packages; cd site-packages
                for name in used needed other; do
                  mkdir $name.dist-info; echo "$name.py,," >$name.dist-info/RECORD; : >$name.py
                  printf 'Name: %s\\nVersion: 1\\n' $name >$name.dist-info/METADATA
                done
                printf 'Requires-Dist: needed>=1\\nRequires-Dist: other; extra == "all"\\n' >>used.dist-info/METADATA
                printf 'def f(path):\\n    import json, used\\n' >../m.py
                """);
        String line = "--env=PYTHONPATH=" + folder + "/site-packages --python=" + folder + "/m.py:f";
        execute(RUN, "in", work, line);
        sh("sed -i 's/^Version: 1/Version: 2/' site-packages/{needed,other}.dist-info/METADATA");
        execute(RUN, "in", work, line);

        assertThat(notes).contains("needed has changed: running 2 files again");
        assertThat(ProgramFacts.asText(new Provenance(queries("")).ofUnit("a")))
                .contains("Python: 3.", "needed: 2", "used: 1")
                .doesNotContain("other: ");
    }

    @Test
    void aUnitIsFollowedUpAChainToTheScriptThatMadeItAndNoSecretShows() throws Exception {
        sh("echo model >model");
        script("cat $1");
        execute(
                RUN,
                "in",
                work,
                line("--no-copy --env=API_TOKEN=sesame123") + " {} " + folder + "/model --password=sesame456");
        String first = Json.line(new Provenance(queries("")).ofUnit("a").get("version"));
        script("cat $1; : mended");
        execute(
                RUN,
                "in",
                work,
                line("--no-copy --env=API_TOKEN=sesame123 --redo --only=b") + " {} " + folder
                        + "/model --password=sesame456");
        execute(RUN, "work", "next", "--from=main:n --stdout=size -- wc -c");
        work = "next";

        Map<String, Object> unit = new Provenance(queries("")).ofUnit("a/n");
        assertThat(ProgramFacts.asText(unit))
                .containsSubsequence(
                        "name: a/n",
                        "upstream:",
                        "name: a\n",
                        "crc32c: " + crc("1\n"),
                        "address: " + folder + "/in",
                        "command: ",
                        "p.sh a ",
                        "machine: " + ThisHost.NAME,
                        "shippedCrc32c:",
                        folder + "/model: ",
                        "command: wc -c a/n",
                        "wc: sha256:");
        assertThat(Json.line(unit)).contains(first).doesNotContain("sesame");
        assertThat(Json.line(new Provenance(queries("")).ofJob()))
                .contains("\"upstream\"", "p.sh")
                .doesNotContain("sesame");
        assertThat(StringUtils.substringAfter(read("work/jobs/main/report.html"), "What made this"))
                .contains("p.sh: ")
                .doesNotContain("sesame");
    }

    @Test
    void anExportOfShippedFilesHasThoseThatMadeTheResult() throws Exception {
        script("echo first");
        run("in", "");
        script("echo second");
        sh("echo 3 >in/c");
        run("in", "--keep-stale");
        gc();

        new ExportRequest(queries("--inputs --only=a")).exportShipped(folder + "/old");
        new ExportRequest(queries("--inputs --only=c")).exportShipped(folder + "/new");

        assertThat(read("old/p.sh")).contains("first");
        assertThat(read("new/p.sh")).contains("second");
        assertThatThrownBy(() -> new ExportRequest(queries("--inputs")).exportShipped(folder + "/both"))
                .hasMessageContainingAll("a and c", "--only");
    }

    private static String crc(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
