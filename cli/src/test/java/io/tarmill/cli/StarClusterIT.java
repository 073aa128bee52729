package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The plugin on nodes that are folders of this machine. {@code TARMILL_TEST_PYTHON2} runs it on Python 2.7. */
class StarClusterIT extends ShellTestBase {
    @Test
    @Slow
    void workersJoinOnStartAndOnAddnodeAndLeaveOnRemovenode() throws Exception {
        Programs.require("ps");
        FiveOutputs.copyTo(shell);
        shell.write(
                "gated.sh",
                "echo >>\"$2/started\"; until [ -e \"$2/open\" ]; do sleep 0.2; done; python3 analyse.py \"$1\"\n");

        starcluster("start master node001");
        Shell.Started run = shell.startScript("exec 'nodes/master/usr local/bin/tarmill' run sample.tar.bz2 work"
                + " --pool 127.0.0.1 --slots 0 @five-outputs.args --files analyse.py -- sh gated.sh {} \"$PWD\"");
        shell.awaitLines("started", 1);

        starcluster("addnode node002");
        String worker = shell.read(".home/.tarmill/worker-node002.pid");
        starcluster("addnode node002");
        assertThat(shell.read(".home/.tarmill/worker-node002.pid")).isEqualTo(worker);
        shell.awaitLines("started", 2);
        assertThat(shell.lines("nodes/master/exported"))
                .containsOnly("/home node001(sync,rw)", "/home node002(sync,rw)");

        starcluster("removenode node001");
        assertThat(shell.read(".home/.tarmill/worker-node001.log")).contains("handing the work back");
        await().atMost(Shell.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> shell.status("work").get("slots").asInt() == 1);
        shell.write("open", "");

        run.end().expect(0);
        assertThat(shell.folder.resolve(".home/.tarmill/worker-master.log")).doesNotExist();
        FiveOutputs.assertSameAsLocal(shell, "work");
    }

    /** The workers are nobody's children, so the shell would not end them. */
    @AfterEach
    void removeNodes() throws Exception {
        if (Files.exists(shell.folder.resolve("nodes"))) {
            starcluster("removenode node001 node002");
        }
    }

    private void starcluster(String command) throws Exception {
        shell.sh("\"${TARMILL_TEST_PYTHON2:-python3}\" -B '"
                + Checkout.root().resolve("cli/src/test/python/fake_starcluster.py") + "' '" + Shell.HOME + "' "
                + command);
    }
}
