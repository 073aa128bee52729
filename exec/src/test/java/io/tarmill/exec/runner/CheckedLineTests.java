package io.tarmill.exec.runner;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.exec.program.Program;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import io.tarmill.testkit.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which failures within a shell line fail the file. In the lines, ⏎ is a line end; the input is no gzip file. */
class CheckedLineTests extends Fixture {
    private static Program line(String text) {
        return Program.of(Recipe.Kind.SHELL, ": {}; " + text.replace('⏎', '\n'));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gzip -dc {} | wc -l",
                "gzip -dc {} >t; wc -l <t",
                "cat {} | gzip -d | sort | wc -l",
                "echo $(gzip -dc {} | wc -l)",
                "echo \"n `gzip -dc {}`\"",
                "n=$(gzip -dc {} | wc -l) && echo $n",
                "gzip -dc {} | wc -l >n && cat n",
                "for i in 1 2; do gzip -dc {}; echo $i; done",
                "if true; then gzip -dc {}; fi; echo",
                "case x in (y) ;; x|z) gzip -dc {};; esac; echo",
                "f() { gzip -dc $1; echo; }; f {}",
                "f() { return 3; }; f; echo",
                "(exit 3) | cat",
                "gzip -dc {} & wait",
                "cat {} | gzip -d >t & wait",
                "true && (gzip -dc {}) & wait",
                "set -e; gzip -dc {} | wc -l",
                "{ gzip -dc {}; echo; } 2>&2 | cat",
                "cat <<E | gzip -d⏎it's; fi⏎E⏎echo",
                "cd missing; echo",
                "sh -c 'kill -9 $$' | cat",
                "true || true; gzip -dc {}; echo",
            })
    void fails(String text) throws Exception {
        Ran ran = run(line(text));
        assertThat(ran.failure()).isEqualTo(Cause.EXIT);
        assertThat(ran.attempt().detail()).contains("failed within the line", "--no-pipefail");
        assertThat(run(line(text).with(noPipefail())).failure()).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "grep zzz {} | wc -l",
                "echo reading >&2; LC_ALL=C grep zzz {} | wc -l",
                "echo reading >&2; n=$(expr 1 - 1); [ $n = 1 ]; (grep zzz {}) | wc -l",
                "sh -c 'exit 1' | wc -l",
                "yes | head -n 2",
                "yes | grep -q y && echo found || echo none",
                "python3 -c 'while True: print(1)' | head -n 1",
                "gzip -dc {} || echo bad",
                "gzip -dc {} | wc -l || true",
                "gzip -t {} && echo good; echo end",
                "if gzip -t {}; then echo a; elif ! ls missing; then echo b; else echo c; fi",
                "until ls missing || true; do :; done; echo end",
                "f() { ls missing; }; f || echo none",
                "gzip -t {}; echo $?",
                "sleep 5 & kill $!; echo end",
                "echo 'a\\tb' {x,y} $((1 + (2 * 3))) \"${U:-a; b}\" \\; ')' \"$(echo ')')\"; echo -n end",
                "cd d; x=1; cat *; echo $x ${PWD##*/} # it's; a comment",
                "cat <<-'E' | tr a b; cat <<F⏎\ta $(⏎\tE⏎$((2))⏎F⏎echo end",
                "cat {} | while read a b; do echo $b; done; ((echo a; echo b) | wc -l)",
                "for i in 1 2; do [ $i = 1 ] && continue; echo $i; break; done; exit 0; echo never",
                "echo a \\⏎b |⏎cat &&⏎echo c; exec 3>&1; echo d >&3",
                "set -e; (false; echo never) | cat; echo end",
            })
    void keepsItsOutput(String text) throws Exception {
        Programs.require("python3");
        assertThat(run(line(text)).stdout())
                .isEqualTo(run(line(text).with(noPipefail())).stdout())
                .isNotEmpty();
    }

    @Test
    void whatBashAddsIsUnderstood() throws Exception {
        String works = "a=(1 '2'); [[ a < b && (c) ]]; ((n = 1 << 2)); function f { cat <(echo $n) |& cat; }; f &>o;"
                + " for ((i = 0; i < 2; i++)); do cat <<<${a[i]}; done; cat o";
        assertThat(run(line(works).with(pipefail())).stdout()).isEqualTo("1\n2\n4\n");
        assertThat(run(line(works + "; wc -l <(gzip -dc {})").with(pipefail())).failure())
                .isEqualTo(Cause.EXIT);
    }

    @Test
    void oneFilesFailureIsNotTheNextOnes() throws Exception {
        Launcher launcher = launch(line("sh {} | cat"));
        assertThat(run(launcher, "a", "exit 7").attempt().exitCode()).isEqualTo(7);
        assertThat(run(launcher, "it's b", "echo fine").stdout()).isEqualTo("fine\n");
    }
}
