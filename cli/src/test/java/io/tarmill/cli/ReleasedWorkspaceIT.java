package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import io.tarmill.text.ShellWords;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A workspace of each released format opens whole, and can be worked on. The fixtures are never made again. Each holds
 * the source {@code in.tar.bz2}, the script {@code p.sh} that fails on b.txt, and the workspace that a run of it left.
 */
class ReleasedWorkspaceIT extends ShellTestBase {
    private static final String CHECKSUMS = "find work -type f | sort | xargs cksum";

    @ParameterizedTest
    @ValueSource(strings = "format-1")
    void opensAndResumes(String format) throws Exception {
        shell.sh("tar -xzf "
                + ShellWords.quote(Checkout.root() + "/cli/src/test/resources/workspaces/" + format + ".tar.gz"));

        String before = shell.sh(CHECKSUMS);
        shell.tarmill("verify work").expect(0);
        assertThat(shell.status("work").get("done").asInt()).isEqualTo(2);
        assertThat(shell.tarmill("ls work --json").lines().stream()
                        .map(line -> line.replaceAll("\"|,.(detail|version).*|[{}]", "")))
                .containsExactly(
                        "name:a.txt,number:1,size:4,state:done,attempts:2",
                        "name:b.txt,number:2,size:4,state:failed,attempts:3,cause:exit",
                        "name:c.txt,number:3,size:10,state:failed,attempts:1,cause:bad-output",
                        "name:d.txt,number:4,size:0,state:failed,attempts:0,cause:bad-input",
                        "name:é e.txt,number:5,size:4,state:done,attempts:1");
        assertThat(shell.tarmill("cat work 'é e.txt' n").out()).isEqualTo("n 5\n");
        assertThat(shell.tarmill("logs work b.txt").out()).contains("attempt 3 of 3", "not b.txt");

        assertThat(shell.sh(CHECKSUMS)).as("reading writes nothing").isEqualTo(before);
        // The job's folder is not on this machine, so the stored script runs.
        assertThat(shell.tarmill("retry work --cause exit --max-attempts 1")
                        .expect(1)
                        .err())
                .contains("not b.txt");
        shell.tarmill("run in.tar.bz2 work").expect(1);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t6\n");
        shell.tarmill("retry work --cause exit -- cat").expect(1);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t8\n");
    }

    @Test
    void aJobOfTheFirstReleaseGoesOnAndThatReleaseThenLeavesItAlone() throws Exception {
        String first = System.getenv("TARMILL_TEST_FIRST_RELEASE");
        Assumptions.assumeTrue(first != null, "skipped: .ci/install-first-release builds 0.1.0 from the git history");
        shell.env.put("OLD", first + "/bin/tarmill");
        shell.numberedArchive(4);
        shell.write(
                "p.sh",
                "echo $1 >>" + shell.folder + "/ran; [ $1 != f0002 -o -e " + shell.folder + "/go ] && cat $1; "
                        + "s=$?; echo 'tool: x: cannot' >&2; exit $s");
        String run = " run in.tar work --stdout n --reduce n=sum --max-attempts 1 -- sh " + shell.folder + "/p.sh";
        shell.startScript("$OLD" + run).end().expect(1);
        shell.tarmill(run).expect(1);
        shell.write("go", "");
        shell.tarmill("retry work").expect(0);
        assertThat(shell.status("work").get("stale").asInt()).isZero();
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("f0001", "f0002", "f0002", "f0003", "f0004");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t10\n");

        String before = shell.sh(CHECKSUMS);
        assertThat(shell.startScript("$OLD" + run).end().expect(3).err()).contains("later release");
        assertThat(shell.sh(CHECKSUMS)).isEqualTo(before);
    }

    /**
     * 0.2.0 has run these lines, then again after files and a row had come, changed and gone and the script was edited,
     * and then gc. It left what came last at the end of each aggregate.
     */
    @Test
    void theJobsOfTheSecondReleaseGoOnWithNoCallAndInTheSourcesOrder() throws Exception {
        shell.sh("tar -xzf "
                + ShellWords.quote(Checkout.root() + "/cli/src/test/resources/workspaces/release-0.2.0.tar.gz"));
        shell.env.put("CALLS", shell.folder + "/calls");
        String before = shell.sh(CHECKSUMS);
        shell.tarmill("verify work").expect(0);
        assertThat(shell.status("work").get("state").asText()).isEqualTo("done");
        assertThat(shell.sh(CHECKSUMS)).as("reading writes nothing").isEqualTo(before);

        String job = " --stdout n --reduce n=concat -- sh p.sh";
        shell.tarmill("run 'more/*/*.tar' work --add" + job).expect(0);
        shell.tarmill("run in work --job groups --group-by stem" + job).expect(0);
        shell.tarmill("aggregate work").expect(0);
        shell.tarmill("run t.csv rows --rows" + job).expect(0);
        assertThat(shell.lines("calls")).isEmpty();
        assertThat(shell.read("work/tarmill.json")).contains("\"format\" : 3");
        assertThat(shell.lines("work/jobs/main/aggregate/n"))
                .containsExactly("new a.x 1", "new b.x 2", "new b.y 7", "new c.x 4", "new s.tar/m 5");
        assertThat(shell.lines("work/jobs/groups/aggregate/n"))
                .containsExactly("new a.x 1", "new b.x b.y 2 7", "new c.x 4", "new s.tar/m 5");
        assertThat(shell.lines("rows/jobs/main/aggregate/n"))
                .extracting(line -> line.substring(4, 7))
                .containsExactly("v-1", "v-2", "v-3");
    }

    /**
     * 0.3.0 has run these lines, and the first again after files had come, gone and been renamed. The sheet's files are
     * stored, and those of {@code placed} are not.
     */
    @Test
    void format3OpensAndGoesOnWithNoCall() throws Exception {
        shell.sh(
                "tar -xzf " + ShellWords.quote(Checkout.root() + "/cli/src/test/resources/workspaces/format-3.tar.gz"));
        shell.env.put("CALLS", shell.folder + "/calls");
        String before = shell.sh(CHECKSUMS);
        shell.tarmill("verify work").expect(0);
        assertThat(shell.tarmill("ls work --state failed").lines()).containsExactly("c.x");
        assertThat(shell.sh(CHECKSUMS)).as("reading writes nothing").isEqualTo(before);
        shell.sh("rm -r */jobs/*/aggregate */jobs/*/partials");

        String job = " --stdout n --reduce n=concat -- sh p.sh";
        shell.tarmill("run in work" + job).expect(1);
        shell.tarmill("run in work --job groups --group-by stem" + job).expect(1);
        shell.tarmill("run in work --job sweep --param k=1,2 --output d={}.d/ --reduce d/k=sum -- sh q.sh {} {k}")
                .expect(0);
        shell.tarmill("run s.csv sheet --rows --key sample --file-columns f" + job + " {f}")
                .expect(0);
        shell.tarmill("run in.tar placed --no-copy" + job).expect(0);

        assertThat(shell.lines("calls")).isEmpty();
        assertThat(shell.sh("cat {work/jobs/{main,groups},{sheet,placed}/jobs/main}/aggregate/n"
                        + " work/jobs/sweep/aggregate/d/k | xargs"))
                .isEqualTo("n 32 n 1 n 2 n 4 n 32 n 1 n 2 n 4 n 1 n 2 n 1 n 4 k 15\n");
        shell.env.put("FIXED", "yes");
        shell.tarmill("retry work").expect(0);
        assertThat(shell.lines("calls")).containsExactly("c.x");
    }

    /** The reader follows docs/format.md, and shares no code with tarmill. */
    @Test
    void theExampleReaderFindsTheSameUnits() throws Exception {
        Programs.require("zstd");
        shell.env.put("CHECKOUT", Checkout.root().toString());
        shell.sh("tar -xzf \"$CHECKOUT\"/cli/src/test/resources/workspaces/format-3.tar.gz");

        assertThat(readByExample("work main"))
                .containsExactly("0.x: n 32", "a.x: n 1", "a.z: n 2", "b.x: n 4", "c.x: failed");
        assertThat(readByExample("work groups")).containsExactly("0: n 32", "a: n 1\nn 2", "b: n 4", "c: failed");
        assertThat(readByExample("work sweep")).hasSize(10).startsWith("0.x@k=1: k 1", "0.x@k=2: k 2", "a.x@k=1: k 1");
        assertThat(readByExample("sheet main")).containsExactly("A: n 1", "B: n 2");
        assertThat(readByExample("placed main")).containsExactly("a.x: n 1", "b.x: n 4");
    }

    /** Each unit's name, with its one output or else its state. */
    private List<String> readByExample(String job) throws Exception {
        List<String> units = new ArrayList<>();
        for (String line : shell.sh("python3 \"$CHECKOUT\"/examples/read_workspace.py " + job)
                .lines()
                .toList()) {
            JsonNode unit = Shell.json(line);
            JsonNode value = unit.get("outputs").isEmpty()
                    ? unit.get("state")
                    : unit.get("outputs").elements().next();
            units.add(unit.get("name").asText() + ": " + value.asText().strip());
        }
        return units;
    }

    @Test
    void whatALaterReleaseWroteIsRefusedAndLeftAlone() throws Exception {
        shell.numberedArchive(2);
        String run = "run in.tar work --stdout n -- cat";
        shell.tarmill(run).expect(0);
        shell.sh("cp -a work whole");
        for (String journal : List.of("catalog", "jobs/main/ledger")) {
            shell.sh("rm -r work; cp -a whole work; printf '\\2' | dd of=$(ls work/" + journal
                    + "/*.log | tail -n 1) bs=1 seek=11 conv=notrunc");
            String before = shell.sh(CHECKSUMS);
            for (String line : List.of(run, "verify work")) {
                assertThat(shell.tarmill(line).expect(3).err()).contains("later release");
            }
            assertThat(shell.sh(CHECKSUMS)).isEqualTo(before);
        }
        // A pack that the ledger has not heard of would be deleted if it were damaged.
        String pack =
                shell.sh("rm -r work; cp -a whole work; rm -r work/jobs/main/ledger; set -- work/jobs/main/results/*/*;"
                        + " printf '\\2' | dd of=$1 bs=1 seek=$(($(wc -c <$1) - 9)) conv=notrunc; echo $1");
        assertThat(shell.tarmill(run).expect(3).err()).contains("later release");
        assertThat(shell.folder.resolve(pack.strip())).exists();
    }

    /** Its job ran a pipeline under {@code --pipefail}, on a scratch disk that b.txt filled. */
    @Test
    void format2OpensAndResumes() throws Exception {
        shell.sh(
                "tar -xzf " + ShellWords.quote(Checkout.root() + "/cli/src/test/resources/workspaces/format-2.tar.gz"));
        shell.tarmill("verify work").expect(0);
        JsonNode status = shell.status("work");
        assertThat(status.get("failures"))
                .extracting(group -> group.get("cause").asText())
                .containsExactlyInAnyOrder("disk", "exit");
        assertThat(status.get("remarks"))
                .extracting(group -> group.get("kind").asText())
                .containsExactly("error-line", "leftover");
        shell.tarmill("retry work").expect(1);
        assertThat(shell.tarmill("ls work --state failed").lines()).containsExactly("c.txt");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t3\n");
    }
}
