package io.tarmill.aggregate.fold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.aggregate.Reducer;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.workspace.Job;
import io.tarmill.testkit.Programs;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnReducersTest {
    private static final String JOINER = """
            package demo;
            import java.io.*;
            public class Joiner implements io.tarmill.aggregate.Reducer<Joiner.Names> {
                static class Names implements Serializable { String text = ""; }
                public Names empty() { return new Names(); }
                public Names add(Names names, String file, InputStream output) throws IOException {
                    names.text += file + "=";
                    names.text += Integer.parseInt(new String(output.readAllBytes()).strip()) + ";";
                    return names;
                }
                public Names merge(Names earlier, Names later) { earlier.text += later.text; return earlier; }
                public void write(Names names, OutputStream out) throws IOException {
                    try (out) { out.write(names.text.getBytes()); }
                }
            }
            """;

    private TestJob work;

    /** Found on the class path. */
    public static final class Unmergeable implements Reducer<Long> {
        @Override
        public Long empty() {
            return 0L;
        }

        @Override
        public Long add(Long state, String file, InputStream output) {
            return state + 1;
        }

        @Override
        public Long merge(Long earlier, Long later) {
            throw new IllegalStateException("not today");
        }

        @Override
        public void write(Long state, OutputStream aggregate) throws IOException {
            aggregate.write(state.toString().getBytes(UTF_8));
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        work = new TestJob(folder.resolve("it's a folder"));
        work.addInputs(9 * ResultRun.LENGTH);
        work.succeed(
                IntStream.of(1, 2, 3, 4500, 9000),
                n -> n == 9000 ? Map.of() : Map.of("n.txt", n == 2 ? "two\n" : n + "\n"));
    }

    @AfterEach
    void close() {
        work.close();
        assertThat(work.root.resolve("scratch")).isEmptyDirectory();
    }

    private void write(String name, String text) throws IOException {
        Path file = work.root.resolve("home").resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    @Test
    void aCommandIsAppliedAsATreeToFilesWithFixedNames() throws IOException {
        work.aggregate(Map.of("n.txt", "command:awk '{} {print FILENAME \":\" $0}'"));
        assertThat(work.text("aggregate/n.txt")).isEqualTo("""
                tarmill-parts/00000001.txt:tarmill-parts/00000001.txt:1
                tarmill-parts/00000001.txt:tarmill-parts/00000002.txt:two
                tarmill-parts/00000001.txt:tarmill-parts/00000003.txt:3
                tarmill-parts/00000002.txt:tarmill-parts/00004500.txt:4500
                """);
    }

    @Test
    void aScriptRejectsSingleFilesUntilItIsMendedAndIsKeptForOtherMachines() throws IOException {
        Map<String, String> reducers = Map.of("n.txt", "command:sh merge.sh");
        write("merge.sh", "cat \"$@\"; if grep -q two \"$@\"; then echo 'no words, please' >&2; exit 4; fi");
        work.aggregate(reducers);
        assertThat(work.text("aggregate/n.txt")).isEqualTo("1\n3\n4500\n");
        assertThat(work.job.failures())
                .map(Job.Failure::detail)
                .containsExactly("output n.txt: the reducer exited with 4: no words, please");

        write("merge.sh", "cat \"$@\"");
        work.aggregate(reducers);
        assertThat(work.text("aggregate/n.txt")).isEqualTo("1\ntwo\n3\n4500\n");

        FileUtils.deleteDirectory(work.root.resolve("home").toFile());
        work.succeed(IntStream.of(4), n -> Map.of("n.txt", "4\n"));
        work.aggregate(reducers);
        assertThat(work.text("aggregate/n.txt")).isEqualTo("1\ntwo\n3\n4\n4500\n");
    }

    @Test
    void aCommandThatIsNotThereFailsNoFile() throws IOException {
        assertThatThrownBy(() -> work.aggregate(Map.of("n.txt", "command:./absent")))
                .hasMessageContaining("cannot be started")
                .hasMessageContaining("tarmill aggregate work");
        assertThat(work.summary().failed()).isZero();
    }

    @Test
    void aReducerThatWorksOnNoFileFailsNoneAndTheLastAggregateStays() throws IOException {
        work.succeed(IntStream.rangeClosed(4, 50), n -> Map.of("n.txt", ""));
        work.aggregate(Map.of("n.txt", "concat"));
        write("demo/Joiner.java", JOINER.replace(".strip()", ".concat(\"?\")"));
        for (String how : List.of("command:awk -f gone.awk", "class:demo.Joiner")) {
            assertThatThrownBy(() -> work.aggregate(Map.of("n.txt", how)))
                    .isInstanceOf(TarmillException.class)
                    .hasMessageContaining("no file is blamed. For f1, output n.txt: ");
            assertThat(work.summary().failed()).isZero();
            assertThat(work.summary().current()).isFalse();
            assertThat(work.text("aggregate/n.txt")).isEqualTo("1\ntwo\n3\n4500\n");
        }
    }

    @Test
    void aCommandThatMeetsAFullDiskFailsNoFile() throws IOException {
        write("merge.sh", "if grep -q two \"$@\"; then cat \"$@\" >/dev/full; else cat \"$@\"; fi");
        assertThatThrownBy(() -> work.aggregate(Map.of("n.txt", "command:sh merge.sh")))
                .hasMessageContainingAll("merge.sh", "No space left on device");
        assertThat(work.job.folder().read().counts().failed()).isZero();
    }

    @Test
    void aRunOfOnlyBadFilesIsBlamedSinceTheReducerReadsThoseOfAnother() throws IOException {
        work.succeed(IntStream.rangeClosed(2901, 2940), n -> Map.of("n.txt", "two\n"));
        write("merge.sh", "! grep -q two \"$@\" && cat \"$@\"");
        work.aggregate(Map.of("n.txt", "command:sh merge.sh"));
        assertThat(work.text("aggregate/n.txt")).isEqualTo("1\n3\n4500\n");
        assertThat(work.summary().failed()).isEqualTo(41);
    }

    @Test
    void aCommandThatOutlastsItsLimitIsKilledWithItsChildrenAndFailsNoFile() throws IOException {
        Path pid = work.root.resolve("pid");
        work.reduceTimeoutMillis = 1000;
        String how = "command:sleep 600 & echo $! >>" + ShellWords.quote(pid.toString()) + "; wait; :";
        assertThatThrownBy(() -> work.aggregate(Map.of("n.txt", how))).hasMessageContaining("--reduce-timeout");
        assertThat(work.summary().failed()).isZero();
        for (String line : Files.readAllLines(pid)) {
            await().until(() -> ProcessHandle.of(Long.parseLong(line))
                    .flatMap(left -> left.info().command())
                    .isEmpty());
        }
        await().untilAsserted(() -> assertThat(work.root.resolve("scratch")).isEmptyDirectory());
    }

    @Test
    void closingEndsACommandThatHangs() throws Exception {
        Path pid = work.root.resolve("pid");
        Future<?> finishing;
        try (Aggregator aggregator = work.aggregator(
                Map.of("n.txt", "command:echo $$ >>" + ShellWords.quote(pid.toString()) + "; exec sleep 600; :"))) {
            finishing = Threads.start("test", () -> {
                aggregator.finish();
                return true;
            });
            await().atMost(Duration.ofMinutes(2))
                    .ignoreExceptions()
                    .until(() -> Files.readAllLines(pid).size() == 2);
        }
        assertThatThrownBy(() -> Threads.result(finishing)).isInstanceOf(InterruptedIOException.class);
        for (String line : Files.readAllLines(pid)) {
            await().until(() -> ProcessHandle.of(Long.parseLong(line)).isEmpty());
        }
        await().untilAsserted(() -> assertThat(work.root.resolve("scratch")).isEmptyDirectory());
        assertThat(work.job.counts().failed()).isZero();
        assertThat(work.file("aggregate/n.txt")).doesNotExist();
    }

    @Test
    void aShippedClassFoldsInOrderAndItsHalfChangedStateIsDropped() throws IOException {
        write("demo/Joiner.java", JOINER);
        work.aggregate(Map.of("n.txt", "class:demo.Joiner"));
        assertThat(work.text("aggregate/n.txt")).isEqualTo("f1=1;f3=3;f4500=4500;");
        assertThat(work.job.failure(2).orElseThrow().detail()).contains("NumberFormatException");
    }

    @Test
    void aClassMayComeInAJar() throws Exception {
        Path build = Files.createDirectory(work.root.resolve("build"));
        Files.writeString(build.resolve("Joiner.java"), JOINER);
        Programs.run(
                build,
                "javac",
                "-proc:none",
                "-cp",
                FileUtils.toFile(Reducer.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation())
                        .toString(),
                "-d",
                ".",
                "Joiner.java");
        Programs.run(build, "jar", "cf", "../home/own.jar", "demo");
        work.shippedFiles = List.of("own.jar");
        work.aggregate(Map.of("n.txt", "class:demo.Joiner"));
        assertThat(work.text("aggregate/n.txt")).isEqualTo("f1=1;f3=3;f4500=4500;");
    }

    @Test
    void aClassThatCannotMergeIsNamedAndFailsNoFile() throws IOException {
        assertThatThrownBy(() -> work.aggregate(Map.of("n.txt", "class:" + Unmergeable.class.getName())))
                .hasMessageContaining("failed in merge: java.lang.IllegalStateException: not today");
        assertThat(work.summary().failed()).isZero();
    }

    @Test
    void aClassThatCannotBeUsedIsRefusedAtTheStart() throws IOException {
        write("Broken.java", "public class Broken { int x }");
        Map.of("no.Such", "is not found", "java.lang.String", "does not implement", "Broken", "compile: Broken.java:1:")
                .forEach((name, why) -> assertThatThrownBy(() -> work.aggregator(Map.of("n.txt", "class:" + name)))
                        .isInstanceOf(TarmillException.class)
                        .hasMessageContaining(why));
    }
}
