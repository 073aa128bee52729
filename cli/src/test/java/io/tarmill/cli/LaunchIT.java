package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A run that starts its own workers, and hands out GPUs. Real schedulers and ssh are met in .ci/slurm, sge and ssh. */
class LaunchIT extends ShellTestBase {
    private static final String POOL = " --pool 127.0.0.1 --slots 0 ";

    private boolean isAlive(String pid) {
        return ProcessHandle.of(Long.parseLong(pid))
                .filter(ProcessHandle::isAlive)
                .isPresent();
    }

    @Test
    void workersComeAsTheBacklogAsksAreReplacedAndAreGoneAtTheEnd() throws Exception {
        shell.numberedArchive(400);
        shell.write("prefix.sh", "seq 9999\necho $$ >> pids\necho \"$@\" >> lines\nexec \"$@\" --cores 1\n");
        shell.write("job.sh", "[ -e $2/fast ] || sleep 2; cat $1\n");
        Shell.Started run = shell.start("run in.tar work" + POOL
                + "--launch 'sh prefix.sh' --max-workers 2 --conf fs.s3a.secret.key=hush --stdout n"
                + " --reduce n=concat -- sh job.sh {} \"$PWD\"");
        shell.awaitLines("pids", 2);
        assertThat(shell.status("work").get("done").asInt()).isPositive();
        await().atMost(Shell.PATIENCE)
                .until(() -> shell.status("work").get("slots").asInt() == 2);
        assertThat(shell.status("work").get("workers").get("running").asInt()).isEqualTo(2);
        assertThat(shell.lines("pids")).hasSize(2);

        shell.sh("kill -KILL " + shell.lines("pids").get(0));
        shell.awaitLines("pids", 3);
        shell.write("fast", "");
        run.end().expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(400));
        assertThat(shell.lines("pids")).hasSize(3).noneMatch(this::isAlive);
        assertThat(shell.read("lines"))
                .doesNotContain("hush", shell.read(".home/.tarmill/secret").strip());
        assertThat(shell.sh("grep -rl hush .home/.tarmill work || true")).isEmpty();
        JsonNode workers = shell.status("work").get("workers");
        assertThat(workers.get("ended").asInt()).isEqualTo(3);
        assertThat(workers.get("coreHours").asDouble()).isBetween(0.001, 0.2);
        assertThat(shell.read("work/jobs/main/report.html")).contains("3 ended");
    }

    @Test
    void aLaunchThatCannotWorkIsShownTriedLessOftenAndEndsTheRun() throws Exception {
        shell.numberedArchive(1);
        shell.write("prefix.sh", "echo >> tries\necho 'no such partition' >&2\nexit 7\n");
        assertThat(shell.tarmill("run in.tar work" + POOL + "--launch 'sh prefix.sh' --launch ./absent -- cat")
                        .expect(3)
                        .err())
                .contains("exit code 7: no such partition", "./absent", "again in 4.0 s", "1 pending");
        assertThat(shell.lines("tries")).hasSize(4);
        shell.tarmill("process work --max-workers 2").expect(2);
    }

    @Test
    void eachSlotHasItsOwnDevices() throws Exception {
        shell.numberedArchive(12);
        shell.write(
                "bin/nvidia-smi",
                "#!/bin/sh\nfor n in 0 1 2 3 4; do echo \"GPU $n: Some Card (UUID: GPU-$n)\"; done\n");
        shell.sh("chmod +x bin/nvidia-smi");
        String job = " --slots 8 --stdout d --reduce d=concat --shell -- 'sleep 0.5; echo $TARMILL_SLOT"
                + " $CUDA_VISIBLE_DEVICES $ROCR_VISIBLE_DEVICES # {}'";
        shell.env.put("PATH", shell.folder.resolve("bin") + ":" + System.getenv("PATH"));
        shell.tarmill("run in.tar work --job listed --gpus-per-file 2" + job).expect(0);
        assertThat(shell.lines("work/jobs/listed/aggregate/d")).containsOnly("1 0,1", "2 2,3");

        shell.env.put("CUDA_VISIBLE_DEVICES", "6,7");
        shell.tarmill("run in.tar work --job shared --gpus-per-file 0.5" + job).expect(0);
        assertThat(shell.lines("work/jobs/shared/aggregate/d")).containsOnly("1 6", "2 7", "3 6", "4 7");
        assertThat(shell.tarmill("run in.tar work --gpus-per-file 3" + job)
                        .expect(2)
                        .err())
                .contains("2 GPUs");

        shell.env.remove("CUDA_VISIBLE_DEVICES");
        shell.write("bin/nvidia-smi", """
                #!/bin/sh
                echo 'GPU 0: A100 (UUID: GPU-a)'
                for n in b c; do echo "  MIG 1g.5gb     Device  0: (UUID: MIG-$n)"; done
                echo 'GPU 1: A100 (UUID: GPU-d)'
                """);
        shell.tarmill("run in.tar work --job divided --gpus-per-file 1" + job).expect(0);
        assertThat(shell.lines("work/jobs/divided/aggregate/d")).containsOnly("1 MIG-b", "2 MIG-c", "3 1");

        shell.write("bin/nvidia-smi", "#!/bin/sh\nexit 9\n");
        shell.env.putAll(Map.of("ROCR_VISIBLE_DEVICES", "4,5,6", "CUDA_VISIBLE_DEVICES", "1,2"));
        shell.tarmill("run in.tar work --job amd --gpus-per-file 1" + job).expect(0);
        assertThat(shell.lines("work/jobs/amd/aggregate/d")).containsOnly("1 0 5", "2 0 6");
    }

    @Test
    @Slow
    void aWorkerWithoutAGpuTakesNoFile() throws Exception {
        shell.numberedArchive(6);
        Shell.Started run = shell.start("run in.tar work" + POOL
                + "--gpus-per-file 1 --stdout d --reduce d=concat --shell -- 'echo $CUDA_VISIBLE_DEVICES # {}'");
        shell.start("worker work --gpus ''");
        run.awaitErr("has 0 GPUs");
        assertThat(shell.status("work").get("done").asInt()).isZero();
        shell.start("worker work --cores 2 --gpus 5");
        run.end().expect(0);
        assertThat(shell.lines("work/jobs/main/aggregate/d")).hasSize(6).containsOnly("5");
    }

    @Test
    @Slow
    void slurmsProgramsGetTheirClusterAndNoFilters() throws Exception {
        shell.numberedArchive(1);
        String noted = "#!/bin/sh\necho \"${0##*/} $SLURM_CONF_SERVER $SGE_QMASTER_PORT$SQUEUE_STATES$SLURM_JOB_ID"
                + " $1\" >>calls\n";
        shell.write("bin/sbatch", noted + "echo '7 PENDING PartitionNodeLimit' >queue; echo '7;far'\n");
        shell.write("bin/squeue", noted + "echo 'CLUSTER: far'; cat queue 2>/dev/null; true\n");
        shell.write("bin/scancel", noted + "rm queue\n");
        shell.sh("chmod +x bin/*");
        shell.env.putAll(Map.of(
                "SLURM_CONF_SERVER", "ctl", "SGE_QMASTER_PORT", "63231", "SQUEUE_STATES", "R", "SLURM_JOB_ID", "1"));
        Shell.Started run = shell.start("run in.tar work" + POOL + "--launch 'bin/sbatch -M far' -- cat");
        run.awaitErr("job 7 waits with the reason PartitionNodeLimit");
        assertThat(shell.read("calls")).doesNotContain("scancel");
        shell.start("worker work");
        run.end().expect(0);
        assertThat(shell.lines("calls"))
                .containsOnly(
                        "sbatch ctl 63231 --nodes=1",
                        "squeue ctl 63231 --clusters=far",
                        "scancel ctl 63231 --clusters=far");
    }

    @Test
    void theQsubOfPbsIsRefusedWithTheLineThatStartsAWorker() throws Exception {
        shell.numberedArchive(1);
        shell.write("bin/qstat", "#!/bin/sh\necho 'pbs_version = 23.06.06'\n");
        shell.sh("chmod +x bin/qstat; cp bin/qstat bin/qsub");
        assertThat(shell.tarmill("run in.tar work" + POOL + "--launch bin/qsub -- cat")
                        .expect(2)
                        .err())
                .containsPattern("(?s)PBS.*echo 'exec .*tarmill worker .*' \\| qsub -V");
    }
}
