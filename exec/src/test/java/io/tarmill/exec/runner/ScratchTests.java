package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.exec.os.MachineFault;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScratchTests extends Fixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo spoilt >lib/data",
                "echo DATA >lib/data",
                "rm -r lib",
                "mv lib moved; ln -s moved lib",
                "rm lib/data; mkdir -p lib/data/x",
                "mkdir -p a/b; touch a/b/c lib/new .hidden $TMPDIR/t; chmod 0 a/b a lib/data lib .",
                "rm -r \"$PWD\" \"$TMPDIR\"",
                "d=$(printf %0200d/ $(seq 40)); mkdir -p $d $TMPDIR/$d",
                "echo spoilt >lib/data; kill -9 $$"
            })
    void eachAttemptFindsAFreshDirectory(String mischief) throws Exception {
        write("lib/data", "data\n");
        files.add("lib");
        Launcher launcher = launch(shell(
                "if [ {} = x/bad ]; then " + mischief + "; else find . $TMPDIR/ -mindepth 1 | sort; cat lib/data; fi"));
        run(launcher, "x/bad", "");
        assertThat(run(launcher, "good", "").outputs())
                .isEqualTo(Map.of("stdout", "./good\n./lib\n./lib/data\ndata\n"));
        launcher.close();
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void theFoldersOfOneInputAreNotSeenByTheNext() throws Exception {
        Launcher launcher =
                launch(shell("find . -mindepth 1; find . -type d -perm 500; case {} in *ro) chmod 500 a;; esac"));
        for (String name : List.of("a/b/1", "a/b/2", "a/b", "a/b/c/ro", "a/b/c/3", "a", "z/ro/4", "a/5")) {
            Deque<String> expected = new ArrayDeque<>();
            for (String part = name; !part.isEmpty(); part = SlashPaths.parent(part)) {
                expected.addFirst("./" + part);
            }
            assertThat(run(launcher, name, "").stdout().lines()).containsExactlyElementsOf(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "touch -r $TARMILL_SLOT_DIR/date a $TMPDIR"})
    void whatIsWrittenInFoldersThatLayQuietIsFoundAndRemoved(String disguise) throws Exception {
        Launcher launcher = launch(shell("find . $TMPDIR/ -type f; case {} in *odd) touch -r a $TARMILL_SLOT_DIR/date;"
                + " sleep 0.05; echo 1 >top; echo 2 >a/middle; touch $TMPDIR/t; " + disguise + ";; esac"));
        for (String name : List.of("a/b/1", "a/b/2", "a/b/odd", "a/b/3", "a/b/4", "a/c/odd", "a/c/5")) {
            Map<String, String> expected =
                    new HashMap<>(name.endsWith("odd") ? Map.of("top", "1\n", "a/middle", "2\n") : Map.of());
            expected.put("stdout", "./" + name + "\n");
            assertThat(run(launcher, name, "").outputs()).isEqualTo(expected);
        }
    }

    @Test
    void whatIsWrittenAboveTheInputWithNoPauseIsFoundAndRemoved() throws Exception {
        Launcher launcher = launch(shell("case {} in *odd) echo 1 >top; echo 2 >a/middle;; esac"));
        Random random = new Random(1);
        for (int i = 0; i < 200; i++) {
            boolean odd = random.nextInt(5) == 0;
            assertThat(run(launcher, odd ? "a/b/odd" : "a/b/even", "").outputs())
                    .hasSize(odd ? 3 : 1);
        }
    }

    @Test
    void cleaningFollowsNoLink() throws Exception {
        Path precious = write("precious/file", "kept");
        Launcher launcher = launch(shell("ln -s " + home + " a; rmdir $TMPDIR; ln -s " + home + " $TMPDIR"));
        assertThat(run(launcher, "in", "").outputs()).containsOnlyKeys("stdout");
        launcher.close();
        assertThat(precious).hasContent("kept");
    }

    @Test
    void aChangeToALargeSharedFileIsNoticed() throws Exception {
        write("model", "m".repeat(9 << 20));
        Launcher launcher = launch(shell("wc -c <model; [ {} = good ] || { chmod u+w model; echo >>model; }"));
        assertThat(run(launcher, "good", "").stdout()).isEqualTo((9 << 20) + "\n");
        run(launcher, "bad", "");
        assertThatThrownBy(() -> run(launcher, "good", ""))
                .isInstanceOf(MachineFault.class)
                .hasMessageContaining("model");
    }

    @Test
    void aLateFileMeetsTheSameWorldAsTheFirst() throws Exception {
        scratch = null;
        inherited.put(
                "TMPDIR",
                Files.createDirectory(temp.resolve("long-".repeat(20))).toString());
        Launcher launcher = launch(shell("touch $TARMILL_SLOT_DIR/c && ln $TARMILL_SLOT_DIR/c c && pwd -P"
                + " && [ $(realpath $TMPDIR) = $TMPDIR ]"));
        String first = run(launcher, "a", "").stdout();
        assertThat(first).startsWith(temp.toString());
        for (int i = 0; i < 20; i++) {
            assertThat(run(launcher, "a", "").stdout()).isEqualTo(first);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cat /dev/zero >o; true",
                "cat /dev/zero >o; rm o; exit 1",
                "cat /dev/zero >o; rm o",
                "cat /dev/zero >o 2>/dev/null; sleep 0.3; rm o",
                "cat /dev/zero >$TARMILL_SLOT_DIR/o; sleep 600",
                "cat /dev/zero"
            })
    void anAttemptThatMetAFullDiskIsNeverDoneAndTheNextIs(String line) throws Exception {
        Files.createDirectories(scratch);
        List<String> lines = withOwnMounts(
                "mount -t tmpfs -o size=4m none \"$0\" && \"$@\"",
                OtherJvm.with(scratch, "if [ {} = ./-rf ]; then " + line + "; fi"));
        assertThat(lines.remove(CommandTests.names().indexOf("-rf")))
                .startsWith("{}DISK")
                .contains(scratch.toString(), "--scratch");
        assertThat(lines).hasSize(CommandTests.names().size() - 1).containsOnly("{stdout=}");
    }

    @Test
    void inAChrootTheScratchFolderNeedsNoMountPoint() throws Exception {
        Files.createDirectories(scratch);
        String chroot = """
                for top in /*/; do mkdir "$0$top" && mount --rbind "$top" "$0$top" || exit; done
                PATH=$PATH:/usr/sbin chroot "$0" env -C "$PWD" "$@"
                """;
        ProcessBuilder jvm = OtherJvm.with(Path.of("/unmounted"), "cat {}")
                .directory(scratch.getParent().toFile());
        assertThat(withOwnMounts(chroot, jvm)).containsOnly("{stdout=x}");
    }

    /** The script gets the scratch folder and then the JVM's words. Returns the lines that it prints. */
    private List<String> withOwnMounts(String script, ProcessBuilder jvm) throws Exception {
        Programs.requireThat("private mounts", "unshare -rm true");
        jvm.command().addAll(0, List.of("unshare", "-rm", "sh", "-c", script, scratch.toString()));
        return new ArrayList<>(new String(jvm.start().getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList());
    }

    @Test
    void aComplaintOfAnotherDiskIsOnlyAnErrorLine() throws Exception {
        Ran ran = run(shell("cat {} >/dev/full || true"));
        assertThat(ran.failure()).isNull();
        assertThat(ran.attempt().errorLine()).contains("No space left on device");
    }

    @Test
    void aScratchFolderThatCannotBeMadeIsTheMachinesFault() throws Exception {
        scratch = write("a-file", "").resolve("scratch");
        assertThatThrownBy(() -> launch(command("true")))
                .isInstanceOf(MachineFault.class)
                .hasMessageContaining("a-file");
    }
}
