package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A program's own checkpoints, from attempt to attempt and from machine to machine. */
class CheckpointsIT extends ShellTestBase {
    private static final String PACKS = "find work/jobs/main/checkpoints -type f | sort";

    /** A script that notes in "began" the step at which each start finds itself, as {@code $n}. */
    private void job(String rest) throws Exception {
        shell.write("in/a", "one");
        shell.write(
                "job.sh",
                "here=" + shell.folder
                        + "\nn=$(cat state/n 2>/dev/null || echo 0)\necho $n${TARMILL_RESUMED:+r} >> $here/began\n"
                        + "save() { mkdir -p state; echo $1 > state/n; }\n" + rest);
    }

    @Test
    void after85TheNextAttemptFindsAllAsItWas() throws Exception {
        job("""
                echo step $n
                [ ! -e unsaved ] || exit 1
                if [ $n = 0 ]; then
                  mkdir -p state/empty; ln -s "$PWD/state/n" state/last
                  echo true > a.ck; chmod 700 a.ck; touch -d @5000 a.ck
                  head -c 600M /dev/zero > state/big
                fi
                [ $n = 3 ] || { save $((n + 1)); touch unsaved; exit 85; }
                test -d state/empty && stat -c '%a %Y' a.ck && stat -c %s state/big && readlink state/last
                """);
        shell.env.put("JDK_JAVA_OPTIONS", "-Xmx512m");
        shell.env.put("TARMILL_RESUMED", "1");
        shell.tarmill("run in work --checkpoint state/ --checkpoint '{}*' --max-attempts 1 --stdout o -- sh job.sh")
                .expect(0);
        assertThat(shell.lines("began")).containsExactly("0", "1r", "2r", "3r");
        assertThat(shell.tarmill("cat work a o").out())
                .isEqualTo("step 0\nstep 1\nstep 2\nstep 3\n700 5000\n" + (600 << 20) + "\nn\n");
        assertThat(shell.tarmill("ls work --json").out()).contains("\"attempts\":1");
        assertThat(shell.tarmill("logs work a").out())
                .contains("not counted: exited with 85", "saved    checkpoint 3", "resumed  from checkpoint 3");
        assertThat(shell.sh(PACKS)).isEmpty();
    }

    @Test
    void tenTimes85WithoutAChangeFailsAndWithoutTheOptionIsAnyOtherCode() throws Exception {
        job("save 1; exit 85");
        assertThat(shell.tarmill("run in work --checkpoint state -- sh job.sh")
                        .expect(1)
                        .err())
                .contains("10 times without changing");
        assertThat(shell.lines("began")).hasSize(11);
        shell.tarmill("process work --job plain -- sh job.sh").expect(1);
        assertThat(shell.lines("began")).hasSize(14).endsWith("0", "0", "0");
    }

    @Test
    void aFailureFallsBackOneCheckpointAndRedoDamageAndChangeDropThem() throws Exception {
        job("[ $n != 3 ] || exit 1\n[ $n != 2 ] || [ ! -e $here/saved ] || exit 1\n[ $n != 2 ] || touch"
                + " $here/saved\nsave $((n + 1)); exit 85");
        String run = "run in work --checkpoint state ";
        shell.tarmill(run + "-- sh job.sh").expect(1);
        assertThat(shell.lines("began")).containsExactly("0", "1r", "2r", "3r", "2r", "2r");
        assertThat(shell.sh(PACKS).lines()).hasSize(2);

        shell.sh("rm began; $TARMILL verify work; printf XXXX | dd of=$(" + PACKS
                + " | tail -n 1) bs=1 seek=20 conv=notrunc");
        assertThat(shell.tarmill("verify work").expect(3).out()).contains("a checkpoint of a");
        shell.tarmill("retry work --max-attempts 1").expect(1);
        assertThat(shell.lines("began")).containsExactly("2r");

        shell.tarmill(run + "--max-attempts 1 --redo -- sh job.sh").expect(1);
        shell.write("in/a", "two");
        shell.tarmill(run + "--max-attempts 1 -- sh job.sh").expect(1);
        assertThat(shell.lines("began")).containsExactly("2r", "0", "1r", "2r", "0", "1r", "2r");
        assertThat(shell.sh(PACKS).lines()).hasSize(2);
    }

    @Test
    void aResultThatRestsOnOtherCodesCheckpointIsStale() throws Exception {
        job("[ $n != 0 ] || { sleep 60 & save $1; exit 85; }\n[ $1 != 111 ] || exit 1\necho $n");
        String run = "run in work --checkpoint state --grace 0.3s --max-attempts 1 --stdout n --reduce n=concat ";
        shell.tarmill(run + "-- sh job.sh 111").expect(1);
        assertThat(shell.tarmill("retry work -- sh job.sh 222").expect(0).err())
                .contains("other code has saved", "1 file is stale");
        shell.tarmill(run + "-- sh job.sh 222").expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("222\n");
    }

    @Test
    void ofAProgramThatDiesOfTheSignalOnlyACheckpointAtRestIsStored() throws Exception {
        job("""
                case $(wc -l <$here/began) in
                1) save torn; exec 3>>state/n; sleep 60 ;;
                2) while true; do save torn; sleep 0.1; done ;;
                3) save 1; sleep 60 ;;
                esac
                """);
        assertThat(shell.tarmill("run in work --checkpoint state --checkpoint-every 1.2s -- sh job.sh")
                        .expect(0)
                        .err())
                .contains("may have been saving");
        assertThat(shell.lines("began")).containsExactly("0", "0", "0", "1r");
    }

    @Test
    void printedTextGoesOnOnlyAfter85() throws Exception {
        String run = "run in work --checkpoint state --checkpoint-every 0.3s --stdout n --reduce n=sum ";
        job("trap 'save 1; echo n 2; exit 0' TERM; [ $n = 0 ] && sleep 60 & wait; echo n 2");
        assertThat(shell.tarmill(run + "-- sh job.sh").expect(1).err()).contains("exit 85", "--last-stdout");
        assertThat(shell.lines("began")).containsExactly("0", "0", "0");

        shell.tarmill(run + "--last-stdout -- sh job.sh").expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t2\n");

        job("trap 'save 1; exit 85' TERM; echo n 1; [ $n = 0 ] && sleep 60 & wait");
        shell.tarmill(run + "--job line --shell -- 'sh job.sh {}; echo m 1'").expect(0);
        assertThat(shell.read("work/jobs/line/aggregate/n")).isEqualTo("m\t1\nn\t2\n");
    }

    @Test
    void aProgramThatFinishesWithinTheGraceAndDeletesItsCheckpointIsNotBlamed() throws Exception {
        job("trap '' TERM; save 1; sleep 1; echo n 2; rm -r state");
        shell.tarmill("run in work --checkpoint state --checkpoint-every 0.1s --stdout n --reduce n=sum -- sh job.sh")
                .expect(0);
        assertThat(shell.lines("began")).hasSizeGreaterThan(3).containsOnly("0");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t2\n");
    }

    @Test
    void aTimeOutCountsAndWhatWasKilledAfterItsGraceIsNotTrusted() throws Exception {
        // The shell ends at once, and its child saves a moment later.
        job("""
                if [ $n = 0 ]; then (trap 'sleep 0.5; save 1; exit' TERM; sleep 60 & wait) & wait; fi
                if [ ! -e $here/once ]; then touch $here/once; trap '' TERM; save 99; sleep 60; fi
                """);
        shell.tarmill("run in work --checkpoint state --timeout 1s --grace 2s --max-attempts 2 -- sh job.sh")
                .expect(1);
        shell.tarmill("retry work").expect(0);
        assertThat(shell.lines("began")).containsExactly("0", "1r", "1r");
    }

    @Test
    void aPythonFunctionSavesAtTheSignalOrExitsWith85() throws Exception {
        shell.write("in/a", "");
        shell.write("job.py", """
                import os, signal, sys, time
                def run(path):
                    seen = open("state").read() if os.environ.get("TARMILL_RESUMED") else ""
                    if seen == "85,signal":
                        return seen
                    with open("state", "w") as state:
                        state.write("85")
                        if not seen:
                            sys.exit(85)
                        signal.signal(signal.SIGTERM, signal.default_int_handler)
                        try:
                            time.sleep(60)
                        except KeyboardInterrupt:
                            state.write(",signal")
                    return "too early"
                """);
        shell.tarmill("run in work --checkpoint state --checkpoint-every 1s --python job:run")
                .expect(0);
        assertThat(shell.tarmill("cat work a result").out()).isEqualTo("\"85,signal\"\n");
    }

    @Test
    @Slow
    void aWorkerThatLeavesWaitsOutALongGraceAndALaterRunGoesOn() throws Exception {
        job("[ $n = 0 ] || exit 0\ntrap 'sleep 12; save 1; exit 0' TERM\ntouch $here/ready\nsleep 100 & wait");
        Shell.Started run =
                shell.start("run in work --pool 127.0.0.1 --slots 0 --checkpoint state --grace 30s -- sh job.sh");
        Shell.Started worker = shell.start("worker work --cores 1");
        await().atMost(Shell.PATIENCE).until(() -> Files.exists(shell.folder.resolve("ready")));
        worker.signal("TERM");
        worker.end();
        run.signal("KILL");
        run.end();
        shell.tarmill("process work").expect(0);
        assertThat(shell.lines("began")).containsExactly("0", "1r");
    }

    @Test
    @Slow
    void theMpiExampleHasTheBytesOfAnUnbrokenRunWhileWorkersAreStoppedAndKilled() throws Exception {
        Programs.requireMpiCompiler();
        shell.env.putAll(Map.of(
                "OMPI_ALLOW_RUN_AS_ROOT",
                "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
                "1",
                "OMPI_MCA_btl",
                "self,vader",
                "OMPI_MCA_mpi_yield_when_idle",
                "1"));
        shell.numberedArchive(4);
        shell.sh("mpicc -O2 -o heat '" + Checkout.root() + "/examples/mpi/heat.c'");
        String job =
                " --cpus-per-file 2 --files heat --stdout cells --reduce cells=concat -- mpirun -np 2 ./heat {} 300";
        Shell.Started calm = shell.start("run in.tar calm --slots 4" + job);
        Shell.Started run =
                shell.start("run in.tar work --pool 127.0.0.1 --slots 0 --checkpoint heat.state --checkpoint-every 4s"
                        + " --stop-signal USR1"
                        + job);
        for (String signal : List.of("TERM", "KILL")) {
            Shell.Started worker = shell.start("worker work --cores 4");
            String before = shell.sh(PACKS + " 2>/dev/null || true");
            await().atMost(Shell.PATIENCE)
                    .until(() -> shell.tarmill("ps work --json").lines().size() == 2
                            && !shell.sh(PACKS + " 2>/dev/null || true").equals(before));
            worker.signal(signal);
            worker.end();
        }
        shell.start("worker work --cores 4");
        shell.start("worker work --cores 4");
        calm.end().expect(0);
        run.end().expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/cells"))
                .hasLineCount(480)
                .isEqualTo(shell.read("calm/jobs/main/aggregate/cells"));
        assertThat(shell.tarmill("ls work --json").lines()).allMatch(line -> line.contains("\"attempts\":1"));
        assertThat(shell.tarmill("logs work f0001").out()).contains("resumed  from checkpoint 2");
    }
}
