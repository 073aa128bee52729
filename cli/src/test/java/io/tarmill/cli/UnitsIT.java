package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Parts, rows, groups and batches, as a user meets them. */
class UnitsIT extends ShellTestBase {
    private String aggregate(String name) throws IOException {
        return shell.read("work/jobs/main/aggregate/" + name);
    }

    private void refused(String line, String... words) throws Exception {
        assertThat(shell.tarmill(line).expect(2).err()).contains(words);
    }

    @Test
    void aSplitStreamThatIsKilledGoesOnToTheSameBytes() throws Exception {
        Programs.require("bzip2");
        shell.sh("seq 1500000 > n; bzip2 -1 -k n");
        String line = "run - work --split 100K --stdout all --reduce all=concat --shell -- 'echo {} >> " + shell.folder
                + "/ran; cat {}'";
        Shell.Started first =
                shell.startScript("exec \"$TARMILL\" " + line + " < <(head -c 1500000 n.bz2; exec sleep 100)");
        shell.awaitLines("ran", 5);
        first.signal("KILL");
        first.end();
        shell.tarmill(line + " < n.bz2").expect(0);
        shell.sh("cmp n work/jobs/main/aggregate/all");
        assertThat(shell.tarmill("ls work").lines()).startsWith("stdin.000001", "stdin.000002");
    }

    @Test
    void rowsAreKnownByTheirValues() throws Exception {
        shell.write("sweep.csv", "\uFEFFalpha;my note\r\n-1;\"$(touch x) 'a'\"\r\n2;\r\n2;\r\n");
        String line = "run sweep.csv work --rows --output t=out/{alpha}.csv --reduce t=csv --shell -- 'echo {alpha}>>"
                + shell.folder
                + "/ran; printf \"alpha,n\\n%s,%s\\n\" {alpha} $(printf %s {my note} | wc -c) | awk \"{print}\""
                + " > out/{alpha}.csv'";
        assertThat(shell.tarmill(line).expect(0).err()).doesNotContain("warning");
        assertThat(aggregate("t").lines())
                .hasSize(4)
                .startsWith("file,alpha,my note,alpha_2,n")
                .endsWith("alpha-2_my_note-.json,2,,2,0", "alpha-2_my_note-~2.json,2,,2,0")
                .anyMatch(row -> row.endsWith(",-1,$(touch x) 'a',-1,14"));
        assertThat(shell.tarmill("cat work alpha-2_my_note-.json").out())
                .isEqualTo("{\"alpha\":\"2\",\"my note\":\"\"}\n");

        shell.write("sweep.csv", "alpha,my note\n3,c\n2,\n");
        shell.tarmill(line).expect(0);
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("-1", "2", "2", "3");
        assertThat(aggregate("t").lines()).hasSize(3);

        shell.write("sweep.csv", "alpha,my note\n3,c\n2,,\"\n");
        refused(line, "sweep.csv", "line 3");
        assertThat(shell.status("work").get("done").asInt()).isEqualTo(2);
        refused("process work --job b -- echo {alhpa}", "{alhpa}", "{alpha}");
        refused("process work --job b --batch 2 -- echo {alpha}", "several rows");
        shell.write("numbered.csv", "p,#\na,77\n");
        refused("run numbered.csv numbered --rows -- echo {#}", "Rename the column");
        shell.write("other.csv", "alpha,my note\n9,z\n");
        refused("ingest other.csv work --rows", "none of the rows");
    }

    @Test
    void pythonGetsARowAGroupOrABatch() throws Exception {
        shell.write(
                "job.py",
                "def same(given):\n    return {'got': given}\n\ndef each(given):\n    return [{'got': one} for"
                        + " one in given]\n");
        shell.sh("mkdir in; touch in/a.1 in/a.2 in/-b.1; printf 'x,y\\n1,a b\\n' > t.csv");
        shell.tarmill("run - rows --rows --python job:same < t.csv").expect(0);
        assertThat(shell.sh("$TARMILL cat rows \"$($TARMILL ls rows)\" result"))
                .isEqualTo("{\"got\": {\"x\": \"1\", \"y\": \"a b\"}}\n");
        shell.tarmill("run in work --group-by stem --batch 5 --python job:each --reduce result=concat")
                .expect(0);
        assertThat(aggregate("result")).isEqualTo("{\"got\": [\"./-b.1\"]}\n{\"got\": [\"a.1\", \"a.2\"]}\n");
        assertThat(shell.tarmill("process work --job wrong --batch 5 --python job:same")
                        .expect(1)
                        .err())
                .contains("must be a list");
        refused("process work --group-by stem --python job:each", "--batch 5");
    }

    @Test
    void groupsAreCountedBlamedAndRunAgainWhenAMemberChanges() throws Exception {
        shell.sh("mkdir in; cd in; for f in 'a b.jpg' 'a b.txt' c.jpg d.jpg d.txt README; do echo \"$f\" >"
                + " \"$f\"; done");
        String line = "run in work --group-by '(.*)\\.' --group-size 2 --output o={}.out --reduce o=concat --shell --"
                + " 'echo {} >> "
                + shell.folder + "/ran; cat \"{*}\" {2} > {1.}.out'";
        assertThat(shell.tarmill(line).expect(1).err())
                .contains("3 groups: 2 done, 1 failed", "it has 1: c.jpg", "match no group: 1 (such as README)");
        assertThat(aggregate("o")).isEqualTo("a b.jpg\na b.txt\na b.txt\nd.jpg\nd.txt\nd.txt\n");
        assertThat(shell.read("work/jobs/main/failed.csv")).contains("\nc,bad-input");
        assertThat(shell.tarmill("ls work").lines()).containsExactly("a b", "c", "d");
        assertThat(shell.tarmill("cat work d").out()).isEqualTo("d.jpg\nd.txt\n");
        assertThat(shell.tarmill("cat work d.txt").out()).isEqualTo("d.txt\n");
        assertThat(shell.tarmill("logs work d").out()).contains("members: d.jpg, d.txt");

        shell.sh("echo c.txt > in/c.txt; echo new > in/d.jpg");
        shell.tarmill(line).expect(0);
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("a b", "d", "c", "d");
        assertThat(aggregate("o").lines()).hasSize(9).contains("new").doesNotContain("d.jpg");
        shell.sh("$TARMILL verify work; $TARMILL export work out --inputs --only c; test \"$(echo out/*)\" ="
                + " 'out/c.jpg out/c.txt'");

        refused("process work --group-by stem", "--job");
        shell.tarmill("process work --job plain --stdout o -- echo {*} {1}").expect(0);
        assertThat(shell.tarmill("cat work README o --job plain").out()).isEqualTo("{*} {1} README\n");
        assertThat(shell.tarmill("try in --group-by folder -- wc -l").expect(0).out())
                .contains("Tried 1 group: 1 done");
    }

    @Test
    void aFailedBatchIsHalvedAndOnlyTheGuiltyLoseAttempts() throws Exception {
        shell.numberedArchive(40);
        shell.write(
                "job.sh",
                "echo $# >> " + shell.folder
                        + "/calls\nfor f; do\n case $f in f0007) exit 3;; f0022) continue;; f0033) sleep 60;;"
                        + " esac\n cp $f $f.out\ndone\n");
        shell.tarmill("run in.tar work --batch 10 --timeout 0.5 --max-attempts 2 --output o={}.out --reduce"
                        + " o=concat -- sh job.sh")
                .expect(1);
        Map<String, String> failed = new TreeMap<>();
        for (String line : shell.tarmill("ls work --json").lines()) {
            JsonNode file = Shell.json(line);
            assertThat(file.get("attempts").asInt()).as(line).isEqualTo(file.has("cause") ? 2 : 1);
            if (file.has("cause")) {
                failed.put(file.get("name").asText(), file.get("cause").asText());
            }
        }
        assertThat(failed).isEqualTo(Map.of("f0007", "exit", "f0022", "missing-output", "f0033", "timeout"));
        assertThat(shell.lines("calls")).contains("10").hasSizeLessThan(35);

        shell.write("job.sh", "for f; do cp $f $f.out; done\n");
        shell.tarmill("retry work --batch 2").expect(0);
        assertThat(aggregate("o")).isEqualTo(Shell.allNumbered(40));
    }

    @Test
    void filesOfABatchNeverGetEachOthersOutputs() throws Exception {
        shell.sh("mkdir -p in/a in/b; echo 1 > in/a/x; echo 2 > in/b/x; echo 3 > in/b/x1");
        shell.tarmill("run in work --batch 9 --output 'o={/}*.out' --reduce o=concat --shell -- 'for f in"
                        + " {*}; do cp $f ${f##*/}.out; done'")
                .expect(0);
        assertThat(aggregate("o")).isEqualTo("1\n2\n3\n");
    }

    @Test
    void manyLongNamesStayWithinTheLimitOnArguments() throws Exception {
        shell.sh("mkdir in; cd in; for i in $(seq 1000); do : > \"$(printf 'é %0200d' $i)\"; done");
        shell.tarmill("run in work --batch 5000 --output o={} --shell -- 'ls {*} > /dev/null'")
                .expect(0);
        assertThat(shell.sh("$TARMILL ls work --json | grep -c '\"attempts\":1'"))
                .isEqualTo("1000\n");
        shell.tarmill("process work --job all --group-by folder --stdout n --shell -- 'ls {*} | wc -l'")
                .expect(0);
        assertThat(shell.tarmill("cat work . n --job all").out()).isEqualTo("1000\n");
    }

    @Test
    void whatCannotWorkIsRefusedBeforeAnythingIsMade() throws Exception {
        shell.numberedArchive(1);
        refused("run in.tar work --batch 2 --stdout o -- cat", "--stdout", "cannot be divided");
        refused("run in.tar work --batch 2 --output o=out -- cat", "needs a placeholder");
        refused("run in.tar work --batch 2 -- cat {}", "{*}");
        refused("run in.tar work --group-by stem -- cat --in={*}", "word of its own");
        refused("run in.tar work --group-by stem --group-size 2 -- cat {3}", "{3}");
        refused("run in.tar work --group-size 2 -- cat", "--group-by");
        refused("run in.tar work --records csv -- cat", "--split");
        refused("run in.tar work --split 1M --records genbank -- cat", "start:TEXT");
        shell.sh("python3 -m zipfile -c sheet.xlsx in");
        refused("run sheet.xlsx work --rows -- cat", "as CSV");
        assertThat(shell.folder.resolve("work")).doesNotExist();
    }
}
