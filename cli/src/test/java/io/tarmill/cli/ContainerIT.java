package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.testkit.BusyboxImage;
import io.tarmill.testkit.Programs;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What needs a process of its own, with Apptainer: the terminal, and a kill. */
class ContainerIT extends ShellTestBase {
    @BeforeEach
    void makeImage() throws Exception {
        Programs.require("apptainer");
        BusyboxImage.make(shell.folder.resolve("image"));
        shell.env.put("APPTAINER_NO_PRIVS", "1");
        shell.numberedArchive(1);
    }

    @Test
    void aFailedFileIsRepeatedAndLookedAtInTheImage() throws Exception {
        shell.tarmill("run in.tar work --container image --env OWN=1 --gpus 7 --gpus-per-file 1 --max-attempts"
                        + " 1 --shell -- 'echo $(cat /etc/mark {}) $OWN $CUDA_VISIBLE_DEVICES; false'")
                .expect(1);

        assertThat(shell.tarmill("debug work f0001 --gpus 7 --scratch .")
                        .expect(1)
                        .out())
                .isEqualTo("inside n 1 1 7\n");
        assertThat(shell.sh("echo 'cat /etc/mark f0001; echo $OWN' | $TARMILL debug work f0001 --shell"
                        + " --gpus 7 --scratch ."))
                .isEqualTo("inside\nn 1\n1\n");
        assertThat(shell.sh("$TARMILL logs work f0001 | tail -n 1 >line; PATH=${TARMILL%/*}:$PATH sh line || :"))
                .isEqualTo("inside n 1 1\n");
    }

    @Test
    void neitherTheProgramNorItsContainerOutlivesAKill() throws Exception {
        Shell.Started run = shell.start("run in.tar work --container image --shell -- 'exec /bin/sleep 986 #{}'");
        await().atMost(Shell.PATIENCE)
                .until(() -> run.process
                        .descendants()
                        .anyMatch(each -> each.info().commandLine().orElse("").endsWith("sleep 986")));
        List<ProcessHandle> started = run.process.descendants().toList();

        run.signal("KILL");

        await().atMost(Duration.ofSeconds(20)).until(() -> started.stream().noneMatch(CrashIT::runs));
    }
}
