package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.exec.os.ProcessTable;
import io.tarmill.store.job.Cause;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitTests extends Fixture {
    /** Starts one process in the program's group, and an orphan in a group of its own that holds no pipe. */
    static final String STRAYS =
            "sleep 600 >/dev/null 2>&1 & echo $!; bash -c 'set -m; sleep 600 >/dev/null 2>&1 & echo $!'";

    @Test
    void noProcessOutlivesASuccess() throws Exception {
        assertThat(alive(run(shell(STRAYS)).stdout())).isEmpty();
        assertThat(alive(run(shell("sleep 600 & echo $!")).stdout())).isEmpty();
    }

    @Test
    void aDaemonThatKeepsTheStreamsIsNotAwaited() throws Exception {
        Programs.require("setsid");
        String pid = run(shell("setsid sh -c 'echo $$ >pid; exec sleep 600' & until [ -s pid ]; do sleep 0.01; done"))
                .outputs()
                .get("pid");
        assertThat(ProcessHandle.of(Long.parseLong(pid.strip())).orElseThrow().destroyForcibly())
                .isTrue();
    }

    @Test
    void aTimeoutEndsTheWholeTree() throws Exception {
        Programs.require("setsid");
        Ran ran = run(shell("trap '' TERM; " + STRAYS + "; setsid sleep 600 & echo $!; yes >&2")
                .withLimits(1, Duration.ofSeconds(1), 0));
        assertThat(ran.failure()).isEqualTo(Cause.TIMEOUT);
        assertThat(ran.attempt().wallMillis()).isGreaterThanOrEqualTo(1000);
        assertThat(alive(new String(ran.attempt().stdoutLog(), UTF_8))).isEmpty();
    }

    @Test
    void memoryIsThatOfTheWholeTreeWithSharedPagesCountedOnce() throws Exception {
        Programs.require("python3");
        String eat = "python3 -c 'import time; x = b\"x\" * (60 << 20); time.sleep(600)' & ";
        Ran over = run(shell(eat.repeat(3) + "wait").withLimits(1, null, 150 << 20));
        assertThat(over.failure()).isEqualTo(Cause.MEMORY);
        assertThat(over.attempt().peakMemory()).isGreaterThan(150 << 20);
        String fork = "import os, time; x = b'x' * (60 << 20); os.fork(); os.fork(); time.sleep(1.5)";
        Ran under = run(command("python3", "-c", fork).withLimits(1, null, 150 << 20));
        assertThat(under.failure()).isNull();
        assertThat(under.attempt().peakMemory()).isBetween(50L << 20, 150L << 20);
        assertThat(under.attempt().cpuMillis()).isPositive();
    }

    @Test
    void aProcessThatHasEndedSinceItWasListedHasNoMemory() throws Exception {
        Process parent = new ProcessBuilder("sh", "-c", "sleep 0.2 & echo $!; exec sleep 600").start();
        try {
            int zombie = Integer.parseInt(parent.inputReader(UTF_8).readLine());
            await().until(() ->
                    Files.readString(Path.of("/proc/" + zombie + "/stat")).contains(") Z "));

            assertThat(ProcessTable.proportionalMemory(
                            List.of(new ProcessTable.Row(zombie, 0, 0, 0, 0, 1 << 30, false))))
                    .isZero();
        } finally {
            parent.destroyForcibly();
        }
    }

    @Test
    void theJvmsOwnMemoryIsNotCharged() throws Exception {
        Ran ran = run(command("true").withLimits(1, null, 20 << 20));
        assertThat(ran.failure()).isNull();
        assertThat(ran.attempt().peakMemory()).isLessThan(20 << 20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterruptionOrClosingEndsTheTreeAndIsNoFailure(boolean byClosing) throws Exception {
        Path pids = temp.resolve("pids");
        Launcher launcher = launch(shell("(" + STRAYS + "; echo $$) >p; mv p " + pids + "; sleep 600"));
        ExecutorService thread = Executors.newSingleThreadExecutor();
        Future<Ran> running = thread.submit(() -> run(launcher, "a", ""));
        await().until(() -> Files.exists(pids) && Files.readAllLines(pids).size() == 3);
        if (byClosing) {
            launcher.close();
        }
        thread.shutdownNow();
        assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(alive(Files.readString(pids))).isEmpty();
    }

    @Test
    void aSignalToEveryProcessOfTheJobIsNoFailure() throws Exception {
        Launcher launcher = launch(shell("[ {} = calm ] || kill $(cat {}) $$"));
        assertThat(run(launcher, "alone", "").failure()).isEqualTo(Cause.SIGNAL);
        String watchdog = "" + watchdogOf(ProcessHandle.current()).pid();
        assertThatThrownBy(() -> run(launcher, "all", watchdog)).isInstanceOf(InterruptedException.class);
        assertThat(alive(watchdog)).hasSize(1);
        assertThat(run(launcher, "calm", "").failure()).isNull();
    }

    @Test
    void theProgramInheritsNoDescriptorAndNoBlockedSignal() throws Exception {
        assertThat(run(shell("ls /proc/$$/fd; :")).stdout()).isEqualTo("0\n1\n2\n");
        assertThat(run(command("grep", "SigBlk", "/proc/self/status").with(stdin()))
                        .stdout())
                .matches("SigBlk:\t0+\n");
    }
}
