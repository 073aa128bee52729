package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Programs;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exit 0 means that the numbers are right, and what tarmill cannot know, it says. */
class RightNumbersIT extends ShellTestBase {
    private static final String AGGREGATE = "work/jobs/main/aggregate/n";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resultsOfAnEditedScriptAreCalledStaleAndRedone(boolean byAbsolutePath) throws Exception {
        shell.numberedArchive(4);
        String log = "echo $1 >>" + shell.folder + "/ran; ";
        shell.write("p.sh", log + "cat $1");
        String program = " -- sh " + (byAbsolutePath ? shell.folder + "/" : "") + "p.sh";
        String run = "run in.tar work --stdout n --reduce n=sum";
        assertThat(shell.tarmill(run + program).expect(0).err()).doesNotContain("stale");
        shell.write("p.sh", log + "echo n 100");
        assertThat(shell.tarmill(run + " --redo --only f0001" + program)
                        .expect(0)
                        .err())
                .contains("Versions are mixed: 3 files are stale");
        assertThat(Shell.json(shell.read("work/jobs/main/summary.json"))
                        .get("stale")
                        .asInt())
                .isEqualTo(3);
        assertThat(shell.status("work").get("stale").asInt()).isEqualTo(3);
        List<String> listed = shell.tarmill("ls work --json").lines();
        assertThat(listed)
                .map(line -> Shell.json(line).get("stale").asBoolean())
                .containsExactly(false, true, true, true);
        assertThat(Shell.json(listed.get(0)).get("version"))
                .isNotEqualTo(Shell.json(listed.get(1)).get("version"));
        shell.write("ran", "");
        shell.tarmill(run + program).expect(0);
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("f0002", "f0003", "f0004");
        assertThat(shell.read(AGGREGATE)).isEqualTo("n\t400\n");
    }

    @Test
    void withNoPipefailAnErrorLineAndALeftoverAreCountedAndElseTheFileFails() throws Exception {
        shell.sh("mkdir in; seq 5 | gzip >in/a.gz; seq 100000 | gzip >b; head -c 20 b >in/b.gz");
        String run = "run in work --stdout n --reduce n=concat --env 'GPU={%}' --shell";
        String line = " -- 'sleep 600 >/dev/null & sleep 600 | cat >/dev/null & gzip -dc {} | wc -l'";
        String said = shell.tarmill(run + " --no-pipefail" + line).expect(0).err();
        assertThat(said).contains("GPU holds the text {%}", "TARMILL_SLOT");
        for (String text :
                List.of(said, shell.tarmill("status work").out(), shell.read("work/jobs/main/report.html"))) {
            assertThat(text)
                    .contains(
                            "1 done file printed an error line",
                            "b.gz: unexpected end of file",
                            "2 done files left processes");
        }
        assertThat(shell.tarmill(run + " --pipefail" + line).expect(2).err()).contains("no --pipefail");
        assertThat(shell.tarmill(run + line).expect(1).err())
                .contains("1 done, 1 failed")
                .doesNotContain("error line");
        assertThat(shell.read(AGGREGATE)).isEqualTo("5\n");
        shell.tarmill("status work").expect(0);
        shell.tarmill("status work --check").expect(1);
        shell.tarmill("status work --watch").expect(1);
        assertThat(shell.tarmill(run + " --quiet" + line).expect(1).err()).contains("1 done, 1 failed", "GPU holds");
    }

    @Test
    void aLeftoverThatTheProgramWritesToHaltsTheRunAndAQuietOneSaysNothing() throws Exception {
        shell.numberedArchive(3);
        shell.sh("echo n 1000 >out.txt; touch -d @5000 in/f0001; chmod +x in/f0001");
        String run = "run in work --stdout n --reduce n=sum --shell -- 'cat {} >>out.txt; cat out.txt; stat -c \"%A"
                + " %Y\" {} | head -n 1'";
        assertThat(shell.tarmill(run).expect(4).err()).contains("the program changes out.txt", "0 done, 0 failed");
        shell.tarmill("status work --check").expect(4);

        shell.sh("rm out.txt");
        assertThat(shell.tarmill(run).expect(0).err()).containsOnlyOnce("are not kept, such as out.txt");
        assertThat(shell.read(AGGREGATE)).containsPattern("(?m)^-rwx.*\t5000$").contains("n\t6\n");
        assertThat(shell.tarmill(run.replace("run in", "run --quiet in"))
                        .expect(0)
                        .err())
                .isEmpty();
        shell.tarmill("status work --check").expect(0);

        shell.tarmill("aggregate work --reduce 'n=command:f() { gzip -dc \"$@\" | wc -l; }; f'")
                .expect(3);
        shell.tarmill("status work --check").expect(3);
    }

    @Test
    void whatWouldGiveNothingOrPartsOutOfStepIsRefused() throws Exception {
        shell.sh("mkdir in; seq 100 >in/s_R1; seq 101 200 >in/s_R2; tar -cf in.tar -C in s_R1 s_R2");
        String job = " --group-by '(.*)_R[12]' --stdout n --reduce n=concat -- paste";
        assertThat(shell.tarmill("run in.tar work --include '*.fq'" + job)
                        .expect(2)
                        .err())
                .contains("such as s_R1, s_R2");
        assertThat(shell.tarmill("run in.tar other --split 100" + job).expect(2).err())
                .contains("--split-every");
        assertThat(shell.tarmill("run in work --split 100" + job).expect(2).err())
                .contains("--split-every");
        shell.tarmill("run in work --split-every 30" + job).expect(0);
        assertThat(shell.read(AGGREGATE)).isEqualTo(shell.sh("paste in/*"));
    }

    @Test
    void aKeywordThatLooksLikeACredentialIsNeitherStoredNorPrinted() throws Exception {
        Programs.require("python3");
        Programs.require("zstd");
        shell.numberedArchive(1);
        shell.write("m.py", """
                import os
                def f(path, api_key, pad_token):
                    line = open("/proc/self/cmdline").read()
                    assert "hunter" not in line + str(os.environ.get("TARMILL_INTERNAL_KEYWORDS"))
                    assert "API_KEY" in os.environ
                    return api_key[::-1]
                """);
        String said = shell.tarmill("run in work --python m:f --arg \"api_key=hunter'2\" --arg 'pad_token=<pad>'")
                        .expect(1)
                        .err()
                + shell.tarmill("logs work f0001").out()
                + shell.sh("find work -type f -exec zstd -dcf {} +  | tr -d '\\0'");
        assertThat(said).contains("WITHHELD", "<pad>").doesNotContain("hunter'", "hunter2", "=hunter", "\"hunter\\");
        assertThat(shell.tarmill("retry work").expect(2).err()).contains("--arg api_key=");
        shell.env.put("API_KEY", "abcd");
        shell.tarmill("retry work").expect(0);
        assertThat(shell.tarmill("cat work f0001 result").out()).isEqualTo("\"dcba\"\n");
    }

    @Test
    void aProgramIsGoneSoonAfterItsWorkersGroupIsKilledAndItsScratchRemoved() throws Exception {
        shell.numberedArchive(1);
        shell.start(
                "run in work --pool 127.0.0.1 --slots 0 -- sh -c 'echo $$ >" + shell.folder + "/pid; exec sleep 100'");
        Shell.Started worker = shell.startScript("exec setsid $TARMILL worker work --cores 1 --scratch scratch");
        shell.awaitLines("pid", 1);
        ProcessHandle program =
                ProcessHandle.of(Long.parseLong(shell.read("pid").strip())).orElseThrow();
        try {
            shell.sh("rm -rf scratch; kill -9 -- -" + worker.process.pid());
            program.onExit().get(5, TimeUnit.SECONDS);
        } finally {
            program.destroyForcibly();
        }
    }

    @Test
    void theProgramsWordsArriveWholeWithNoUtf8LocaleOrAreRefused() throws Exception {
        shell.requireNamespaces();
        shell.write("in/a", "café\ntea\ncafé au lait\n");
        shell.write("run.sh", """
                [ ! -d /usr/lib/locale ] || mount -t tmpfs none /usr/lib/locale
                "$TARMILL" run in work --stdout n --reduce n=concat -- awk '/café/ { n++ } END { print n + 0 }'
                """);
        shell.sh("unshare -rm sh -e run.sh");
        assertThat(shell.read(AGGREGATE)).isEqualTo("2\n");
        assertThat(shell.tarmill("run in other -- grep $'caf\\xe9'").expect(2).err())
                .contains("is not UTF-8");
    }

    @Test
    void aFileThatFillsTheScratchAloneFailsAndAllOthersAreDone() throws Exception {
        shell.requireNamespaces();
        shell.numberedArchive(60);
        shell.write(
                "p.sh",
                "size=2000000; [ $1 != f0020 ] || size=100000000\n"
                        + "head -c $size /dev/zero >t; sleep 0.05; echo n $(wc -c <t); rm t");
        shell.write("run.sh", """
                mkdir small && mount -t tmpfs -o size=48m,noexec none small
                options="--slots 4 --scratch small --stdout n --reduce n=sum"
                run() { "$TARMILL" run in.tar $1 $options -- sh p.sh 2>$1.err; echo $?; }
                run work
                head -c 47000000 /dev/zero >small/someone-elses
                run full
                """);
        assertThat(shell.sh("unshare -rm sh run.sh").lines()).containsExactly("1", "3");
        assertThat(shell.read("work.err")).contains("59 done, 1 failed", "(disk)", "logs work f0020", "mounted noexec");
        assertThat(shell.read(AGGREGATE)).isEqualTo("n\t118000000\n");
        assertThat(shell.read("full.err")).contains("the scratch disk is full").doesNotContain("f00");
        assertThat(shell.status("full").get("failed").asInt()).isZero();
    }
}
