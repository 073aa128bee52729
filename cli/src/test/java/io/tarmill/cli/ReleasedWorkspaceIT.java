package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.store.view.Words;
import io.tarmill.testkit.Checkout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A workspace of each released format opens whole, and can be worked on. The fixtures are never made again. Each holds
 * the source {@code in.tar.bz2}, the script {@code p.sh} that fails on b.txt, and the workspace that a run of it left.
 */
class ReleasedWorkspaceIT extends ShellTestBase {
    @ParameterizedTest
    @ValueSource(strings = "format-1")
    void opensAndResumes(String format) throws Exception {
        shell.sh("tar -xzf "
                + Words.quoted(Checkout.root() + "/cli/src/test/resources/workspaces/" + format + ".tar.gz"));

        shell.tarmill("verify work").expect(0);
        assertThat(shell.tarmill("ls work --json").lines().stream()
                        .map(line -> line.replaceAll("\"|,.detail.*|[{}]", "")))
                .containsExactly(
                        "name:a.txt,number:1,size:4,state:done,attempts:2",
                        "name:b.txt,number:2,size:4,state:failed,attempts:3,cause:exit",
                        "name:c.txt,number:3,size:10,state:failed,attempts:1,cause:bad-output",
                        "name:d.txt,number:4,size:0,state:failed,attempts:0,cause:bad-input",
                        "name:é e.txt,number:5,size:4,state:done,attempts:1");
        assertThat(shell.tarmill("cat work 'é e.txt' n").out()).isEqualTo("n 5\n");
        assertThat(shell.tarmill("logs work b.txt").out()).contains("attempt 3 of 3", "not b.txt");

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
}
