package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.exec.os.MachineFault;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetupTest extends LinesTestBase {
    @BeforeEach
    void makeSource() throws Exception {
        sh("""
                mkdir in tools; echo 1 >in/a; echo 2 >in/b
                printf '#!/bin/sh\\necho $WORD $(cat $1)' >tools/own-tool; chmod +x tools/own-tool
                echo "echo noise; echo >>$PWD/setups; shopt -q login_shell" >activate
                echo "export WORD=\\$1 PATH=$PWD/tools:\\$PATH" >>activate
                """);
    }

    private String withSetup(String line, String more) throws IOException {
        execute(
                RUN,
                "in",
                work,
                "--setup=" + line.replace(' ', '\t') + more + " --stdout=n --reduce=n=concat -- own-tool");
        return read("work/jobs/main/aggregate/n");
    }

    @Test
    void itRunsOnceInALoginShellAndAnotherLineMakesTheResultsStale() throws Exception {
        assertThat(withSetup("source " + folder + "/activate one", "")).isEqualTo("one 1\none 2\n");
        assertThat(read("setups")).isEqualTo("\n");
        assertThat(withSetup("source " + folder + "/activate two", "")).isEqualTo("two 1\ntwo 2\n");
        assertThat(notes).contains("--setup has changed: running 2 files again");
        assertThat(withSetup("source " + folder + "/activate two", " --env=WORD=own"))
                .isEqualTo("own 1\nown 2\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"ls /no/such/module; true", "true && ls /no/such/module && true", "ls /no/such/module || exit 0"
            })
    void itsFailureIsTheMachinesWithItsOwnWords(String line) {
        assertThatThrownBy(() -> withSetup(line, ""))
                .isInstanceOf(MachineFault.class)
                .hasMessageContainingAll("--setup has failed", "/no/such/module");
    }
}
