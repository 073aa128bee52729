package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.exec.attempt.BoundedLog;
import io.tarmill.exec.attempt.StderrErrors;
import io.tarmill.exec.program.Program;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import io.tarmill.testkit.Programs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that exit with 0 although their outputs are not whole. */
class HiddenFailureTests extends Fixture {
    private static Program bash(String line) {
        return command("bash", "-c", line).with(declaring(outputs("out=o*.txt")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "seq 3 > >(exec >out.txt; sleep 0.5; tac)",
                "seq 3 > >(tac >out.txt)",
                "seq 3 > >((sleep 0.5; tac) | cat >out.txt)"
            })
    void aLeftoverThatWritesAnOutputIsAwaited(String line) throws Exception {
        Launcher launcher = launch(bash(line));
        for (int i = 0; i < 3; i++) {
            Ran ran = run(launcher, "a", "");
            assertThat(ran.outputs()).isEqualTo(Map.of("out", "3\n2\n1\n"));
            assertThat(ran.attempt().leftover()).isEmpty();
        }
    }

    @Test
    void theSameHoldsForWhatAFunctionLeaves() throws Exception {
        Programs.require("python3");
        write(
                "m.py",
                "import subprocess\ndef f(path):\n"
                        + "    subprocess.Popen('sleep 0.5; echo whole', shell=True, stdout=open('out.txt', 'w'))\n");
        assertThat(run(Program.of(Recipe.Kind.PYTHON, "m:f").with(declaring(outputs("out.txt"))))
                        .outputs())
                .isEqualTo(Map.of("out.txt", "whole\n"));
    }

    @Test
    void ifItMustBeKilledTheFileFails() throws Exception {
        Ran ran = run(bash("sleep 600 >out.txt & echo $!").withLimits(1, Duration.ofSeconds(2), 0));
        assertThat(ran.failure()).isEqualTo(Cause.TIMEOUT);
        assertThat(ran.attempt().detail()).contains("sleep still had the output out.txt open");
        assertThat(alive(new String(ran.attempt().stdoutLog(), UTF_8))).isEmpty();
    }

    @Test
    void anyOtherLeftoverIsKilledAndNamed() throws Exception {
        Ran ran = run(bash("echo 1 >out.txt; sleep 600 <out.txt >log & echo $! >&2; sleep 0.1"));
        assertThat(ran.outputs()).isEqualTo(Map.of("out", "1\n"));
        assertThat(ran.attempt().leftover()).isEqualTo("sleep");
        assertThat(alive(ran.stderr())).isEmpty();
    }

    @Test
    void withNoPipefailOnlyTheLastCommandDecides() throws Exception {
        Program count = shell("gzip -dc {} | wc -l");
        Ran hidden = run(count.with(noPipefail()));
        assertThat(hidden.stdout()).isEqualTo("0\n");
        assertThat(hidden.attempt().errorLine()).isEqualTo("gzip: d/in.txt: not in gzip format");
        for (Program watched : List.of(count, count.with(pipefail()))) {
            assertThat(run(watched).attempt().detail()).contains("not in gzip format");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"seq 3 > >(sleep 1.5; cat)", "setsid sh -c 'sleep 1.5; seq 3' &"})
    void whoeverHoldsAStdoutThatIsAnOutputIsAwaited(String line) throws Exception {
        assertThat(run(command("bash", "-c", line).withStdout("stdout")).stdout())
                .isEqualTo("1\n2\n3\n");
    }

    @Test
    void soIsWhatAFunctionLeavesPrintingButNotItsPool() throws Exception {
        Programs.require("python3");
        write("m.py", """
                import multiprocessing, subprocess
                def f(path):
                    f.pool = multiprocessing.Pool(1)
                    subprocess.Popen('sleep 1.5; echo late', shell=True)
                """);
        assertThat(run(Program.of(Recipe.Kind.PYTHON, "m:f").withStdout("stdout"))
                        .stdout())
                .isEqualTo("late\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sed -i s/one/uno/ {}",
                "touch -r {} $TMPDIR/t; sleep 0.02; echo uno two >{}; touch -r $TMPDIR/t {}"
            })
    void aChangedInputIsAnOutput(String line) throws Exception {
        assertThat(run(shell(line)).outputs()).containsEntry("d/in.txt", "uno two\n");
        assertThat(run(shell(line).with(declaring(outputs("x={}")))).outputs()).isEqualTo(Map.of("x", "uno two\n"));
        assertThat(run(shell(line).withStdout("stdout")).attempt().unkept()).isEqualTo("d/in.txt");
    }

    @Test
    void anInputThatOnlyGainsALinkOrAModeIsNone() throws Exception {
        assertThat(run(shell("sleep 0.02; chmod +x {}; ln {} $TMPDIR/link")).outputs())
                .containsOnlyKeys("stdout");
    }

    @Test
    void whatMatchesAnOutputIsNotShippedButTheProgramIs() throws Exception {
        write("out.txt", "left over\n");
        write("p.txt", "#!/bin/sh\necho 1 >>$1\n");
        Program program = command("./p.txt", "out.txt", "{}").with(declaring(outputs("o=*.txt")));
        assertThat(run(program).outputs()).isEqualTo(Map.of("o", "1\n"));
        assertThat(ship(program).leftBehind()).containsExactly("out.txt");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            true  | xz: a.xz: Compressed data is corrupt
            true  | bzip2: Compressed file ends unexpectedly;
            true  | sh: 1: jq: not found
            true  | ValueError: no rows
            true  | Error in file(con): cannot open the connection
            true  | [E::bgzf_read] Read block operation failed with error 2
            true  | Killed
            false | reading logs/error.txt
            false | step: 3 loss: 0.25
            false | 12 passed, 0 failed
            false | mean error = 0.013
            false | a.py:3: DeprecationWarning: invalid escape sequence
            false | + grep -c error a.txt
            false | 2+0 records in
            """)
    void anErrorLineIsToldFromChatter(boolean isError, String line) {
        BoundedLog log = new BoundedLog();
        log.write("starting\n" + line + "\ndone\n");
        assertThat(StderrErrors.firstIn(log, "logs/error.txt")).isEqualTo(isError ? line : "");
    }
}
