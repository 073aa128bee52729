package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.testkit.BusyboxImage;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

/** With Apptainer and Podman, and an image that has busybox alone. A script in front of each counts its starts. */
class ContainerTest extends LinesTestBase {
    private String image = "";

    @BeforeEach
    void makeImage() throws Exception {
        BusyboxImage.make(folder.resolve("image"));
        sh("mkdir in tools; : >starts; for n in 1 2 3 4 5 6; do echo $n >in/$n; done");
        image = folder + "/image";
        engine("apptainer", "APPTAINER_NO_PRIVS=1 exec %s");
    }

    private void engine(String name, String start) throws Exception {
        sh("rm -f tools/*");
        Files.writeString(
                folder.resolve("tools/" + name),
                "#!/bin/sh\necho \"$*\" >>" + folder + "/starts\n" + start.formatted(Programs.require(name))
                        + " \"$@\"\n");
        sh("chmod +x tools/*");
    }

    private String contained(String options) {
        String setup = "export PATH=%s/tools:/usr/sbin:/usr/bin:/bin XDG_CACHE_HOME=%s/cache FROM_SETUP=yes"
                .formatted(folder, folder);
        return "--setup=" + setup.replace(' ', '\t') + " --container=" + image + " --slots=2 --max-attempts=1 "
                + options;
    }

    private Completion shell(String options, String line) throws IOException {
        return execute(RUN, "in", work, contained(options + "--stdout=n --reduce=n=concat --shell -- " + line))
                .completion();
    }

    private List<String> printed() throws IOException {
        return read(work + "/jobs/main/aggregate/n").lines().toList();
    }

    private long starts(String word) throws IOException {
        return read("starts").lines().filter(line -> line.contains(word)).count();
    }

    @Test
    void itStartsOnceForEachSlotAndAnotherImageMakesTheResultsStale() throws Exception {
        String line = "echo $(cat /etc/mark {}) $FROM_SETUP $OWN ${JAVA_HOME-}${LC_ALL-}$OMP_NUM_THREADS"
                + " ${TARMILL_SEED:+seeded}";
        assertThat(shell("--env=OWN=a'$b ", line)).isEqualTo(Completion.DONE);
        assertThat(printed()).hasSize(6).startsWith("inside 1 yes a'$b 1 seeded");
        assertThat(starts("/lines"))
                .as("one for the check, and one for each slot")
                .isBetween(2L, 3L);

        sh("echo other >image/etc/mark");
        shell("--env=OWN=a'$b ", line);
        assertThat(notes).contains("the image has changed: running 6 files again");
        assertThat(printed()).allMatch(each -> each.startsWith("other"));
    }

    @Test
    void aNamedFileIsThereWithThoseBesideItAndTheImagesOwnAreNotHidden(@TempDir(factory = OutsideTmp.class) Path data)
            throws Exception {
        sh("echo ref >" + data + "/ref; echo index >" + data + "/ref.idx");

        shell("", "f=" + data + "/ref; echo $(/bin/cat $f $f.idx /etc/mark) #{}");

        assertThat(printed()).hasSize(6).containsOnly("ref index inside");
    }

    @Test
    void failuresLimitsAndLeftoversAreAsWithoutOne() throws Exception {
        String line = "case {} in 1) exit 3;; 2) kill -SEGV $$;; 3) /bin/sleep 987;; 4) x=$(head -c 300000000"
                + " /dev/zero | tr '\\0' x); sleep 9;;"
                + " 5) (sleep 0.3; echo late) & ;; 6) /bin/sleep 987 >/dev/null & echo left;; esac";

        assertThat(shell("--timeout=3s --memory-per-file=100M ", line)).isEqualTo(Completion.SOME_FAILED);

        assertThat(workspace()
                        .job("main")
                        .read()
                        .failures()
                        .map(failure -> failure.cause().label()))
                .containsExactly("exit", "signal", "timeout", "memory");
        assertThat(printed()).containsExactly("late", "left");
        assertThat(ProcessHandle.allProcesses()
                        .filter(each -> each.info().commandLine().orElse("").endsWith("sleep 987")))
                .isEmpty();
    }

    @Test
    void aStopSignalReachesTheProgramWhichGoesOnFromItsCheckpoint() throws Exception {
        sh("rm in/[2-6]");
        Files.writeString(
                folder.resolve("c.sh"),
                "[ -z \"$TARMILL_RESUMED\" ] || exec cat state\ntrap 'echo saved >state; exit 85'"
                        + " INT\nwhile :; do sleep 0.1; done\n");

        execute(
                RUN,
                "in",
                work,
                contained("--checkpoint=state --checkpoint-every=1s --stop-signal=INT --files=" + folder
                        + "/c.sh --stdout=n --reduce=n=concat -- sh c.sh"));

        assertThat(printed()).containsExactly("saved");
    }

    @Test
    void aResidentProgramStaysUpInOne() throws Exception {
        Files.writeString(folder.resolve("r.sh"), """
                echo '{"ready": true}' >&4
                while read -r request <&3; do
                  id=${request#*:}; echo "{\\"id\\": ${id%%,*}, \\"result\\": \\"$(cat /etc/mark)\\"}" >&4
                done
                """);

        execute(RUN, "in", work, contained("--files=" + folder + "/r.sh --reduce=result=concat --resident -- sh r.sh"));

        assertThat(read("work/jobs/main/aggregate/result").lines()).hasSize(6).containsOnly("\"inside\"");
    }

    @Test
    void whatTheImageLacksIsRefusedBeforeAnyFileRuns() throws Exception {
        assertThatThrownBy(() -> execute(RUN, "in", work, contained("-- bash")))
                .hasMessageContaining("cannot find this program in the image: ");
        sh("rm image/bin/setsid; rm image/bin/sh");
        assertThatThrownBy(() -> shell("", "cat"))
                .isInstanceOf(MachineFault.class)
                .hasMessageContainingAll("does not start", "/bin/sh");
    }

    @Test
    @Tag("slow")
    void podmanRunsAnImageByItsName() throws Exception {
        // Its own defaults are higher than some machines allow.
        sh("printf '[containers]\\ndefault_ulimits = [\"nofile=1024:1024\", \"nproc=1024:1024\"]' >containers.conf");
        engine(
                "podman",
                "CONTAINERS_CONF=" + folder + "/containers.conf exec %s --root " + folder
                        + "/store --runroot /tmp/tarmill-podman-$(id -u) --storage-driver vfs"
                        + " --cgroup-manager cgroupfs" + " --runtime " + Programs.require("runc"));
        sh("tar -C image -cf image.tar .; tools/podman import image.tar localhost/own:1");
        image = "localhost/own:1";

        assertThat(shell("", "echo $(cat /etc/mark {}) $FROM_SETUP")).isEqualTo(Completion.DONE);

        assertThat(printed()).hasSize(6).startsWith("inside 1 yes");
        assertThat(starts("/lines")).isBetween(2L, 3L);
    }

    /** Apptainer shows all of /tmp by itself. */
    static final class OutsideTmp implements TempDirFactory {
        @Override
        public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
                throws IOException {
            return Files.createTempDirectory(Path.of("target").toAbsolutePath(), "named");
        }
    }
}
