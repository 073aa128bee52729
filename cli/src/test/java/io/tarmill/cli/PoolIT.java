package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.store.fs.Storage;
import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pool of real workers on loopback. */
class PoolIT extends ShellTestBase {
    private static final String RUN = " --pool 127.0.0.1 --slots 0 --stdout n --reduce n=concat ";

    /** A program that logs each finished file with its worker's name, and holds file 90 back until told. */
    private void program(String first) throws IOException {
        shell.write(
                "p.sh",
                first + "\nwhile [ $1 = f0090 -a ! -e " + shell.folder + "/go ]; do sleep 0.1; done\n"
                        + "sleep 0.05; cat $1; echo $WHO $1 >> " + shell.folder + "/ran");
    }

    private Shell.Started worker(String name, String arguments) throws IOException {
        return shell.startScript("WHO=" + name + " exec \"$TARMILL\" worker " + arguments);
    }

    private static Optional<ProcessHandle> executorOf(Shell.Started worker) {
        return worker.process
                .descendants()
                .filter(process -> commandLine(process).contains("ExecutorBackend"))
                .findFirst();
    }

    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"));
        } catch (IOException ended) {
            return "";
        }
    }

    @Test
    void executorWorkerAndDriverAreKilledInTurn(@TempDir Path server) throws Exception {
        killInTurn(false, server);
    }

    @Test
    @Slow
    void theSameHoldsOnS3(@TempDir Path server) throws Exception {
        killInTurn(true, server);
    }

    private void killInTurn(boolean onS3, Path server) throws Exception {
        shell.numberedArchive(150);
        program("");
        try (Minio minio = onS3 ? new Minio(server) : null) {
            String work = onS3 ? "s3://bucket/w" + Shell.confOf(minio) : "work";
            Shell.Started early = worker("early", work + " --cores 2");
            early.awaitErr("waiting for a run");
            String run = "run in.tar " + work + RUN + (onS3 ? "" : "--no-copy ") + "-- sh p.sh";
            Shell.Started driver = shell.start(run);

            shell.awaitLines("ran", 10);
            executorOf(early).orElseThrow().destroyForcibly();
            shell.awaitLines("ran", shell.lines("ran").size() + 10);
            ProcessHandle executor = executorOf(early).orElseThrow();
            early.signal("KILL");
            await().atMost(Shell.PATIENCE).until(() -> !CrashIT.runs(executor));
            Shell.Started late = worker("late", work + " --cores 3 --idle-exit 40s");
            await().atMost(Shell.PATIENCE).until(() -> shell.read("ran").contains("late"));
            driver.signal("KILL");
            shell.write("go", "");

            shell.tarmill(run).expect(0);
            Storage storage =
                    Storage.at(onS3 ? "s3://bucket/w" : shell.folder + "/work", onS3 ? minio.conf() : Map.of());
            assertThat(storage.readAll("jobs/main/aggregate/n")).asString(UTF_8).isEqualTo(Shell.allNumbered(150));
            late.signal("TERM");
            late.end().expect(143);
        }
    }

    @Test
    void aWorkerWithAnotherVersionOfTheProgramTakesNoFileAndSaysWhy() throws Exception {
        shell.numberedArchive(20);
        shell.sh("mkdir new old; printf '#!/bin/sh\\necho old' >old/tool; printf '#!/bin/sh\\nuntil [ -e"
                + " %s/go ]; do sleep 0.1; done; cat $1' $PWD >new/tool; chmod +x */tool");
        shell.startScript("PATH=$PWD/old:$PATH exec \"$TARMILL\" worker work --cores 1");
        Shell.Started driver =
                shell.startScript("PATH=$PWD/new:$PATH exec \"$TARMILL\" run in.tar work --pool 127.0.0.1 --slots 1"
                        + " --stdout n --reduce n=concat -- tool");

        driver.awaitErr("takes no file: tool is sha256:");
        shell.write("go", "");

        driver.end().expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(20));
    }

    @Test
    @Slow
    void anUpgradeOfTheWorkersIsSeenByADriverThatLacksTheProgram() throws Exception {
        shell.sh("mkdir in bin; touch in/a; printf '#!/bin/sh\\necho old' >bin/own-tool; chmod +x bin/own-tool");
        Shell.Started worker = shell.startScript("PATH=$PWD/bin:$PATH exec \"$TARMILL\" worker work --cores 1");
        String run = "run in work" + RUN + "-- own-tool";
        shell.tarmill(run).expect(0);
        worker.signal("TERM");
        worker.end();

        shell.sh("touch in/b; sed -i s/old/new/ bin/own-tool");
        shell.startScript("PATH=$PWD/bin:$PATH exec \"$TARMILL\" worker work --cores 1");
        assertThat(shell.tarmill(run).expect(4).err()).contains("other software than in the job's last run (own-tool)");

        shell.startScript("PATH=$PWD/bin:$PATH exec \"$TARMILL\" worker work --cores 1");
        shell.tarmill(run).expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("new\nnew\n");
    }

    @Test
    @Slow
    void aWorkerThatSeesOtherFilesInPlaceIsSetAsideAndCostsNoFileAnything() throws Exception {
        shell.requireNamespaces();
        shell.numberedArchive(20);
        shell.sh("cp -r in other; for f in other/*; do tr 0-9 9 <in/${f#*/} >$f; done");
        shell.startScript("exec unshare -rm sh -c 'mount --bind other in; exec \"$TARMILL\" worker work --cores 1'");
        Shell.Started driver =
                shell.start("run in work --no-copy --pool 127.0.0.1 --slots 1 --stdout n --reduce n=concat -- sh -c"
                        + " 'until [ -e " + shell.folder + "/go ]; do sleep 0.1; done; cat $0'");
        driver.awaitErr("is set aside, at no cost to any file");
        shell.write("go", "");
        driver.end().expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(20));
    }

    @Test
    void thePoolIsClosedToStrangersAndAWorkerHandsItsWorkBack() throws Exception {
        shell.numberedArchive(100);
        program("env >> " + shell.folder + "/environments");
        Shell.Started driver = shell.start("run in.tar work" + RUN + "-- sh p.sh");
        Programs.require("setsid");
        Shell.Started first = shell.startScript("WHO=first exec setsid \"$TARMILL\" worker work --cores 1");
        shell.awaitLines("ran", 89);

        Path secretFile = shell.folder.resolve(".home/.tarmill/secret");
        String secret = Files.readString(secretFile).strip();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secretFile)))
                .isEqualTo("rw-------");
        List<ProcessHandle> all = Stream.concat(
                        Stream.of(driver.process.toHandle(), first.process.toHandle()), first.process.descendants())
                .toList();
        assertThat(all).noneMatch(process -> commandLine(process).contains(secret));
        Programs.require("ss");
        assertThat(shell.sh("ss -Hltnp")
                        .lines()
                        .filter(line -> all.stream().anyMatch(p -> line.contains("pid=" + p.pid() + ","))))
                .hasSizeGreaterThan(3)
                .allMatch(line -> line.matches("\\S+ +\\S+ +\\S+ +\\S*127\\.0\\.0\\.1.*"));
        // What status shows of a live run is as old as the run's last heartbeat.
        await().atMost(Shell.PATIENCE)
                .untilAsserted(() ->
                        assertThat(shell.tarmill("status work").out()).containsPattern("\\(executor 0\\) +1 +1 +89"));
        shell.write("wrong", "not the secret");
        assertThat(shell.tarmill("worker work --secret-file wrong").expect(2).err())
                .contains("turned this worker away");

        // To the worker's whole group, its executor included, as Grid Engine sends them.
        shell.sh("kill -USR1 -- -" + first.process.pid() + "; sleep 0.1; kill -USR2 -- -" + first.process.pid());
        first.end().expect(138);
        shell.write("go", "");
        Shell.Started second = worker("second", "work --cores 1 --idle-exit 25s");

        driver.end().expect(0);
        assertThat(shell.lines("ran")).as("no file ran twice").hasSize(100);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(100));
        assertThat(second.end().expect(0).err()).contains("leaving");
        assertThat(shell.sh("grep -rlF " + secret + " .")).isEqualTo("./.home/.tarmill/secret\n");
    }

    @Test
    void aFileThatKillsItsExecutorIsFlaggedAlone() throws Exception {
        shell.numberedArchive(40);
        program("[ $1 != f0025 ] || { kill -9 $PPID; sleep 5; }");

        shell.tarmill("run in.tar work --pool 127.0.0.1 --slots 3 --stdout n -- sh p.sh")
                .expect(1);

        assertThat(shell.tarmill("ls work --state failed --json").lines())
                .singleElement()
                .asString()
                .contains("f0025", "\"cause\":\"lost\"");
    }

    @Test
    @Slow
    void aLongFileOutlivesAnyNumberOfKilledWorkers() throws Exception {
        shell.numberedArchive(1);
        shell.write("p.sh", "echo $WHO >>" + shell.folder + "/began; [ $WHO = last ] || sleep 600; cat $1");
        Shell.Started driver = shell.start("run in.tar work" + RUN + "-- sh p.sh");
        for (int i = 1; i <= 4; i++) {
            Shell.Started worker = worker("w" + i, "work --cores 1");
            shell.awaitLines("began", i);
            // The JVMs, all at once, as when the machine goes. The watchdog stays to end the program.
            Stream.concat(Stream.of(worker.process.toHandle()), worker.process.descendants())
                    .filter(process -> process.info().command().orElse("").endsWith("/java"))
                    .toList()
                    .forEach(ProcessHandle::destroyForcibly);
        }
        // Shorter than it takes to start.
        worker("last", "work --cores 1 --idle-exit 3s").end().expect(0);
        driver.end().expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n 1\n");
    }

    @Test
    @Slow
    void aWorkerThatCannotLoadItsLibrariesSaysSoAndJavasTemporaryFolderReachesExecutors() throws Exception {
        shell.requireNamespaces();
        shell.numberedArchive(6);
        shell.write(
                "p.sh",
                "echo $TARMILL_SLOT >>" + shell.folder + "/slots; until [ -e " + shell.folder
                        + "/go ]; do sleep 0.1; done; cat $1");
        // The checkout may lie under /tmp too, so the test's own noexec folder stands in for Java's default.
        shell.write("worker.sh", """
mount -t tmpfs -o noexec none noexec
export JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=$PWD/noexec TARMILL_JAVA_OPTS="$TARMILL_JAVA_OPTS $1"
exec "$TARMILL" worker work --cores 1 --scratch scratch
""");
        shell.sh("mkdir noexec tmp");
        Shell.Started driver = shell.start("run in.tar work" + RUN + "--max-attempts 1 -- sh p.sh");
        for (int i = 0; i < 2; i++) {
            shell.startScript("exec unshare -rm sh -e worker.sh -Djava.io.tmpdir=tmp");
        }
        shell.awaitLines("slots", 2);
        assertThat(shell.lines("slots")).containsExactlyInAnyOrder("1", "2");
        Shell.Started broken = shell.startScript("exec unshare -rm sh -e worker.sh");
        driver.awaitErr("cannot load a library on this machine");
        broken.signal("TERM");
        broken.end();
        shell.write("go", "");
        assertThat(driver.end().expect(0).err()).contains("is set aside", "java.io.tmpdir");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(6));
    }

    @Test
    @Slow
    void anExecutorThatDiesWhileItFoldsCostsNoFileAndAReducerHasTheArchives() throws Exception {
        shell.numberedArchive(10);
        // The first call kills the executor that started it.
        shell.write("merge.sh", """
                if mkdir "$1/killed"; then
                  p=$PPID
                  [ "$(cat /proc/$p/comm)" = java ] || p=$(awk '/^PPid/ { print $2 }' /proc/$p/status)
                  grep -q ExecutorBackend /proc/$p/cmdline || exit 126
                  kill -9 $p
                  sleep 5
                fi 2>/dev/null
                shift
                cat "$@"
                """);
        shell.sh("tar -czf tools.tgz merge.sh && rm merge.sh");

        shell.tarmill("run in.tar work --pool 127.0.0.1 --slots 2 --stdout n --archives tools.tgz#tools"
                        + " --reduce 'n=command:sh tools/merge.sh " + shell.folder + "' -- cat")
                .expect(0);

        assertThat(shell.folder.resolve("killed")).exists();
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(10));
    }

    @Test
    @Slow
    void aMachineOnWhichEverythingFailsIsSetAside() throws Exception {
        shell.numberedArchive(100);
        program("[ $WHO = good ] || { echo no libfoo.so >&2; exit 127; }; sleep 0.3");
        Shell.Started driver = shell.start("run in.tar work" + RUN + "--max-attempts 1 -- sh p.sh");
        worker("good", "work --cores 1");
        shell.awaitLines("ran", 1);
        worker("bad", "work --cores 2");
        driver.awaitErr("is set aside");
        shell.write("go", "");

        assertThat(driver.end().expect(0).err()).contains("no libfoo.so");
        assertThat(shell.tarmill("ls work --json").lines()).allMatch(line -> line.contains("\"attempts\":1"));
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(100));
    }

    @Test
    @Slow
    void aMachineWhoseNameDoesNotResolveWorksAloneAndInAPool() throws Exception {
        shell.requireNamespaces();
        shell.numberedArchive(3);
        shell.sh("unshare -ru sh -ec 'hostname nameless.invalid; \"$TARMILL\" run in.tar alone -- cat;"
                + " \"$TARMILL\" run in.tar work --pool 127.0.0.1 -- cat'");
        assertThat(shell.tarmill("logs work f0003").out()).contains("nameless.invalid", "succeeded");
    }

    @Test
    void aWorkerThatFindsARunWithoutAPoolSaysWhatToType() throws Exception {
        shell.numberedArchive(90);
        program("");
        shell.start("run in.tar work -- sh p.sh");
        assertThat(shell.tarmill("worker work").expect(2).err()).contains("tarmill stop work", "--pool auto");
    }
}
