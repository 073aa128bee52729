package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Programs;
import org.junit.jupiter.api.Test;

/** Functions as programs: their keywords, their interpreter, and {@code debug}. */
class FunctionsIT extends ShellTestBase {
    @Test
    void aJobKeepsItsKeywordsAndItsInterpreterAndCanBeDebugged() throws Exception {
        Programs.requireThat("Python's venv", "python3 -c 'import venv'");
        shell.numberedArchive(2);
        String function = """
                import sys
                def f(path, n, code, seen):
                    seen.append(path)
                    divisor = %s
                    return [n // divisor, code, seen, sys.prefix.rpartition("/")[2]]
                """;
        shell.write("m.py", function.formatted("int(path[-1]) % 2"));
        shell.sh("python3 -m venv --without-pip venv");
        String job =
                " --python m:f --arg n=12345678901234567890 --arg code=0801 --arg 'seen=[]' --reduce result=concat";
        assertThat(shell.tarmill("run in.tar work" + job + " --arg typo=1")
                        .expect(2)
                        .err())
                .contains("'typo'");
        Shell.Ended first = shell.startScript(
                        ". venv/bin/activate; \"$TARMILL\" run in.tar work --json --slots 1" + job)
                .end();
        assertThat(Shell.json(first.expect(1).out()).get("failed").asInt()).isOne();
        assertThat(shell.tarmill("process work --arg n=1").expect(1).err()).contains("--arg n has changed: running 2");
        assertThat(shell.tarmill("process work --arg n=12345678901234567890")
                        .expect(1)
                        .err())
                .contains("reusing the stored results of 2 files");
        assertThat(shell.sh("""
tarmill() { "$TARMILL" "$@"; }
eval "$(tarmill logs work f0002 | tail -n 1)" 2>&1 || true
""")).contains("ZeroDivisionError");

        String before = shell.sh("find work -type f | sort | xargs cksum");
        assertThat(shell.tarmill("debug work f0002 --scratch s <<<'p divisor, code'")
                        .expect(1)
                        .out())
                .contains("(Pdb) (0, '0801')");
        shell.write("m.py", function.formatted("1"));
        assertThat(shell.tarmill("debug work f0002 --scratch s").expect(0).out())
                .contains("\"venv\"]");
        assertThat(shell.sh("SHELL=sh \"$TARMILL\" debug work f0002 --scratch s --shell"
                        + " <<<'cat f0002; ls; echo $TARMILL_SLOT'"))
                .isEqualTo("n 2\nf0002\nm.py\n1\n");
        assertThat(shell.sh("find work -type f | sort | xargs cksum")).isEqualTo(before);

        shell.sh("mv venv moved");
        assertThat(shell.tarmill("retry work").expect(2).err()).contains("began with", "venv/bin/python3");
        shell.sh("mv moved venv; cd /; \"$TARMILL\" retry \"$OLDPWD/work\"");
        assertThat(shell.lines("work/jobs/main/aggregate/result"))
                .containsExactly(
                        "[12345678901234567890, \"0801\", [\"f0001\"], \"venv\"]",
                        "[12345678901234567890, \"0801\", [\"f0002\"], \"venv\"]");
        shell.tarmill("process work --job named --python-exe venv/bin/python" + job)
                .expect(0);
        assertThat(shell.tarmill("cat work --job named f0001 result").out()).contains("\"venv\"");
    }

    @Test
    void anOctaveFunctionTakesBatchesOfRows() throws Exception {
        Programs.require("octave");
        shell.write("sweep.csv", "x\n1\n2\n3\n");
        shell.write("square.m", """
                function results = square(rows)
                  results = arrayfun(@(row) struct('y', str2double(row.x) ^ 2), rows);
                end
                """);
        shell.tarmill("run sweep.csv work --rows --batch 2 --octave square --reduce result=parquet")
                .expect(0);
        assertThat(shell.tarmill("export work - --output result --json")
                        .expect(0)
                        .lines())
                .map(row -> row.substring(row.indexOf(',')))
                .containsExactly(",\"x\":1,\"y\":1}", ",\"x\":2,\"y\":4}", ",\"x\":3,\"y\":9}");
        shell.tarmill("verify work").expect(0);
        assertThat(shell.sh("\"$TARMILL\" debug work --scratch s \"$(\"$TARMILL\" ls work | tail -n 1)\""))
                .contains("y = 9");
    }
}
