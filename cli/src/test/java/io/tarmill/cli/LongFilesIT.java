package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Seeing, steering and stopping files that take long, and limits that adapt. */
class LongFilesIT extends ShellTestBase {
    /** Notes the signals that it gets in the file "heard", and then does as {@code then} says. */
    private void hangOn(String files, String then) throws IOException {
        shell.write(
                "job.sh",
                "case $1 in " + files + ") ;; *) exec cat $1;; esac\n[ ! -e " + shell.folder
                        + "/mended ] || exec cat $1\n"
                        + "for s in TERM USR1; do trap \"echo $s >> " + shell.folder + "/heard; " + then
                        + "\" $s; done\n"
                        + "echo $1 >> " + shell.folder
                        + "/hung\nfor i in $(seq 900); do echo tick $i >&2; sleep 0.2; done 2>&1\n");
    }

    private JsonNode listed(String name) throws Exception {
        return Shell.json(shell.tarmill("ls work --json --only " + name).out());
    }

    @Test
    void aHungFileIsSeenFollowedAndCancelledAndHoldsNoOtherBack() throws Exception {
        shell.numberedArchive(60);
        hangOn("f0030", "exit 0");
        Shell.Started run =
                shell.start("run in.tar work --slots 1 --max-failures 1 --stdout n --reduce n=concat -- sh job.sh");
        shell.awaitLines("hung", 1);
        Shell.Started follower = shell.start("logs work f0030 -f");
        await().atMost(Duration.ofSeconds(40))
                .until(() -> shell.status("work").get("done").asInt() == 29);
        await().atMost(Shell.PATIENCE)
                .until(() -> !shell.status("work").get("straggler").isNull());
        JsonNode status = shell.status("work");
        assertThat(status.get("straggler").get("name").asText()).isEqualTo("f0030");
        assertThat(status.get("secondsLeft").asLong()).matches(left -> left == -1 || left >= 10);
        JsonNode attempt = Shell.json(shell.tarmill("ps work --json").expect(0).out());
        assertThat(attempt.get("name").asText()).isEqualTo("f0030");
        assertThat(attempt.get("machine").asText()).isNotEmpty();
        assertThat(attempt.get("seconds").asInt()).isGreaterThan(5);
        assertThat(attempt.get("attempt").asInt()).isEqualTo(1);
        assertThat(attempt.get("memory").asLong()).isPositive();
        assertThat(attempt.get("lastLine").asText()).startsWith("tick ");
        assertThat(shell.tarmill("ps work").out()).contains("last line", "f0030");

        shell.tarmill("cancel work f0050 nothing").expect(2);
        assertThat(shell.tarmill("cancel work f0059 f0001").expect(0).err())
                .contains("f0059 is cancelled", "f0001 is done already");
        shell.tarmill("cancel work f0030").expect(0);
        assertThat(run.end().expect(1).err()).contains("58 done, 2 failed", "(cancelled)");
        assertThat(follower.end().expect(0).out())
                .startsWith("tick 1\ntick 2\n")
                .endsWith("cancel`]\n");
        assertThat(shell.lines("heard")).containsExactly("TERM");
        assertThat(listed("f0059").get("attempts").asInt()).isZero();
        assertThat(shell.tarmill("ps work").expect(0).out()).isEmpty();

        shell.write("mended", "");
        shell.tarmill("retry work --cause cancelled").expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(60));
    }

    @Test
    void aTimeOutSignalsFirstAndKillsAfterTheGrace() throws Exception {
        shell.numberedArchive(1);
        hangOn("*", ":");
        shell.tarmill("run in.tar work --timeout 1s --stop-signal SIGUSR1 --grace 1s --max-attempts 1 -- sh job.sh")
                .expect(1);
        assertThat(shell.lines("heard")).containsExactly("USR1");
        assertThat(listed("f0001").get("cause").asText()).isEqualTo("timeout");
        assertThat(shell.tarmill("process work --stop-signal STOP").expect(2).err())
                .contains("TERM");
    }

    @Test
    void stopWithinAndCtrlCStopTheFilesUncounted() throws Exception {
        shell.numberedArchive(2);
        hangOn("f0002", "exit 0");
        Shell.Started run = shell.start("run in.tar work --stdout n --reduce n=concat -- sh job.sh");
        shell.awaitLines("hung", 1);
        shell.tarmill("stop work --within 2s").expect(0);
        assertThat(run.end().expect(4).err()).contains("1 done, 0 failed, 1 pending");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n 1\n");

        hangOn("f0002", ":");
        run = shell.start("process work --grace 1h");
        shell.awaitLines("hung", 2);
        run.signal("INT");
        shell.awaitLines("heard", 2);
        assertThat(run.process.waitFor(2, TimeUnit.SECONDS)).isFalse();
        run.signal("INT");
        assertThat(run.process.waitFor(5, TimeUnit.SECONDS)).isTrue();
        run.end().expect(130);
        assertThat(listed("f0002").get("attempts").asInt()).isZero();
    }

    @Test
    void limitsDoubleUncountedUpToTheEndOfTheirRange() throws Exception {
        shell.write("in/big", "0 150");
        shell.write("in/huge", "0 600");
        shell.write("in/slow", "2.5 0");
        shell.write(
                "job.py",
                "import sys, time\nseconds, size = open(sys.argv[1]).read().split()\nheld = b'x' * (int(size)"
                        + " << 20)\ntime.sleep(float(seconds) + 0.4)\n");
        assertThat(shell.tarmill("run in work --timeout 1s..8s --memory-per-file 64M..300M --max-attempts 1 --"
                                + " python3 job.py")
                        .expect(1)
                        .err())
                .contains("2 done, 1 failed", "300 MiB", "--memory-per-file 600M");
        assertThat(shell.tarmill("ls work --json").lines()).allMatch(line -> line.contains("\"attempts\":1"));
        assertThat(shell.tarmill("logs work slow").out())
                .contains("of 1.0 s; the limit was raised", "of 2.0 s; the limit was raised");
        shell.tarmill("process work --timeout 8s..1s").expect(2);
    }

    @Test
    void aMultipleOfTheMedianAlsoEndsAFileThatBeganBeforeItWasKnown() throws Exception {
        shell.numberedArchive(30);
        hangOn("f0001", "exit 0");
        assertThat(shell.tarmill("run in.tar work --slots 2 --timeout 10x --max-attempts 1 -- sh job.sh")
                        .expect(1)
                        .err())
                .contains("29 done, 1 failed", "--timeout of 10.0 s", "--timeout 20x");
    }

    @Test
    void aMachineThatIsShortOfMemoryStopsItsNewestAttempt() throws Exception {
        shell.requireNamespaces();
        shell.numberedArchive(2);
        shell.write("meminfo", "MemTotal: 8000000 kB\nMemAvailable: 7000000 kB\n");
        shell.write("job.py", """
                import os, sys, time
                held = b'x' * (100 << 20)
                print(sys.argv[1], file=open(sys.argv[2] + '/ran', 'a'), flush=True)
                while not os.path.exists(sys.argv[2] + '/go'):
                    time.sleep(0.1)
                """);
        Shell.Started run = shell.startScript(
                "exec unshare -rm sh -c 'mount --bind meminfo /proc/meminfo && exec \"$TARMILL\" run in.tar"
                        + " work --slots 2 -- python3 job.py {} \"$PWD\"'");
        shell.awaitLines("ran", 2);
        shell.write("meminfo", "MemTotal: 8000000 kB\nMemAvailable: 600000 kB\n");
        run.awaitErr("runs 1 file at once");
        await().atMost(Shell.PATIENCE)
                .until(() -> shell.status("work").get("slots").asInt() == 1
                        && shell.tarmill("ps work --json").lines().size() == 1);
        assertThat(shell.lines("ran")).hasSize(2);
        shell.write("go", "");
        run.end().expect(0);
        assertThat(shell.lines("ran")).hasSize(3);
        assertThat(shell.tarmill("ls work --json").lines()).allMatch(line -> line.contains("\"attempts\":1"));
    }
}
