package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarmill.Options;
import io.tarmill.Status;
import io.tarmill.Tarmill;
import io.tarmill.store.fs.Hashes;
import io.tarmill.testkit.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays random histories against the real command. After each round, its line must give the exit code and the bytes
 * that the same options give in an empty workspace. {@code -Dtarmill.seeds=FIRST..LAST} and {@code -Dtarmill.rounds=N}
 * play more.
 */
class HistoriesIT extends ShellTestBase {
    private static final List<String> KINDS = List.of("folder", "archives", "list", "rows", "groups", "chain");
    private static final List<String> NAMES = List.of("a.x", "a.y", "b.x", "d/a.x", "d/c.x", "e/a.x");
    private static final String JOB = " --max-attempts 1 --stdout n --reduce n=concat -- sh ";

    private static final String NEXT = "echo $0 $(cat $0)";

    private final List<String> story = new ArrayList<>();
    private final Deque<String> scripts = new ArrayDeque<>();
    private Random random = new Random(0);
    private String kind = "";

    static IntStream seeds() {
        String[] range = System.getProperty("tarmill.seeds", "0..5").split("\\.\\.", -1);
        return IntStream.rangeClosed(Integer.parseInt(range[0]), Integer.parseInt(range[1]));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aLineGivesWhatItWouldInAnEmptyWorkspace(int seed) throws Exception {
        Programs.require("bzip2");
        random = new Random(Hashes.then(0, seed));
        kind = KINDS.get(seed % KINDS.size());
        shell.sh("mkdir -p in/d in/e trash");
        for (String name : List.of("d/first.x", "a.x", "b.x", "d/a.x")) {
            write(name);
        }
        editScript();
        saveList();
        run(" --prune");
        for (int round = 1; round <= Integer.getInteger("tarmill.rounds", 1); round++) {
            for (int steps = 2 + random.nextInt(5); steps > 0; steps--) {
                step();
            }
            saveList();
            story.add("run");
            List<Object> expected = outcome(runAfresh(), "fresh");
            assertThat(outcome(run(""), "work"))
                    .as("%s, seed %d: %s", kind, seed, story)
                    .isEqualTo(expected);
            shell.sh("rm -r fresh* work.export");
        }
    }

    private void step() throws Exception {
        String name = NAMES.get(random.nextInt(NAMES.size()));
        String other = NAMES.get(random.nextInt(NAMES.size()));
        String file = "in/" + name;
        boolean exists = Files.exists(shell.folder.resolve(file));
        switch (random.nextInt(exists ? 13 : 7)) {
            case 0, 1 -> write(name);
            case 2 -> change("restore", "set -- trash/*/*; [ ! -e $1 ] || cp -p $1 in/");
            case 3 -> editScript();
            case 4 -> undo();
            case 5 -> kill();
            case 6 -> change("gc", "\"$TARMILL\" gc work");
            case 7 -> {
                shell.sh("touch -r " + file + " time");
                write(name, Files.size(shell.folder.resolve(file)));
                change("put its time back", "touch -r time " + file);
            }
            case 8 -> change("touch " + name, "touch " + file);
            case 9 ->
                change("rename " + name + " to " + other, name.equals(other) ? ":" : "mv " + file + " in/" + other);
            case 10 ->
                change(
                        "swap " + name + " and " + other,
                        "mv " + file + " swapped; [ ! -e in/" + other + " ] || mv in/" + other + " " + file
                                + "; mv swapped in/" + other);
            case 11 -> change("delete " + name, "mv " + file + " $(mktemp -d trash/" + (999 - story.size()) + ".XXX)");
            default -> change("compress " + name, "bzip2 -f " + file);
        }
    }

    private void change(String words, String script) throws Exception {
        story.add(words);
        shell.sh(script);
    }

    private void write(String name) throws Exception {
        write(name, 0);
    }

    /** Few values, so that files meet again; the program fails on a 7. A length of 0 is any. */
    private void write(String name, long length) throws Exception {
        int lines = length == 0 || kind.equals("archives") ? 1 + random.nextInt(3) : (int) length / 2 - 1;
        String text =
                random.ints(lines, 3, 8).mapToObj(value -> value + "\n").collect(Collectors.joining("", "v\n", ""));
        story.add("write " + name + " " + text.replace("\n", ""));
        if (kind.equals("archives")) {
            shell.write("members/m", text);
            shell.sh("echo 1 >members/same; tar --mtime=@0 -cf in/" + name + " -C members m same");
        } else {
            shell.write("in/" + name, text);
        }
    }

    private void editScript() throws IOException {
        scripts.push("sleep 0.02; echo " + random.nextInt(3) + " $* $(cat $*); ! grep -q 7 $*\n");
        story.add("script " + scripts.getFirst().charAt("sleep 0.02; echo ".length()));
        shell.write("p.sh", scripts.getFirst());
    }

    private void undo() throws IOException {
        if (scripts.size() > 1) {
            scripts.pop();
        }
        story.add("undo");
        shell.write("p.sh", scripts.getFirst());
    }

    /** At some moment after it has taken the job's lease. */
    private void kill() throws Exception {
        saveList();
        File leases = shell.folder.resolve("work/jobs/main/lease").toFile();
        IntSupplier taken = () -> leases.list((folder, name) -> name.endsWith(".json")).length;
        int before = taken.getAsInt();
        Shell.Started run = shell.start(line(""));
        await().atMost(Shell.PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> !run.process.isAlive() || taken.getAsInt() > before);
        int millis = random.nextInt(random.nextBoolean() ? 500 : 4000);
        story.add("kill after " + millis + " ms");
        run.process.waitFor(millis, TimeUnit.MILLISECONDS);
        run.process.destroyForcibly().waitFor();
    }

    private void saveList() throws Exception {
        List<String> lines =
                new ArrayList<>(shell.sh("find in -type f | sort").lines().toList());
        lines.replaceAll(line -> random.nextInt(8) == 0 ? shell.folder + "/" + line : line);
        Collections.rotate(lines, random.nextInt(3) == 0 ? 1 : 0);
        shell.write("list", String.join("\n", lines));
    }

    private String source() {
        return kind.equals("archives") ? "in/**" : kind.equals("list") ? "list" : "in";
    }

    private String line(String more) {
        String option =
                switch (kind) {
                    case "list" -> " --list";
                    case "rows" -> " --rows";
                    case "groups" -> " --group-by stem";
                    default -> "";
                };
        return "run '" + source() + "' work" + option + more + JOB + "p.sh";
    }

    /** Returns the exit codes. */
    private List<Integer> run(String more) throws Exception {
        List<String> lines = new ArrayList<>(List.of(line(more)));
        if (kind.equals("chain")) {
            lines.add("run work work.next --from main:n" + JOB + "-c '" + NEXT + "'");
        }
        List<Integer> codes = new ArrayList<>();
        for (String line : lines) {
            Shell.Ended ended = shell.tarmill(line);
            assertThat(ended.code()).as("%s: %s%n%s", kind, story, ended.err()).isIn(0, 1);
            codes.add(ended.code());
        }
        return codes;
    }

    /** The same in this JVM, which spares the start of another. */
    private List<Integer> runAfresh() {
        Options job =
                Options.none().with("max-attempts", "1").with("stdout", "n").with("reduce", "n=concat");
        Options first =
                switch (kind) {
                    case "list", "rows" -> job.with(kind);
                    case "groups" -> job.with("group-by", "stem");
                    default -> job;
                };
        String fresh = shell.folder + "/fresh";
        List<Status> ends = new ArrayList<>(List.of(
                Tarmill.at(fresh, first.program("sh", shell.folder + "/p.sh")).run(shell.folder + "/" + source())));
        if (kind.equals("chain")) {
            ends.add(Tarmill.at(fresh + ".next", job.with("from", "main:n").program("sh", "-c", NEXT))
                    .run(fresh));
        }
        return ends.stream()
                .map(end -> List.of("done", "failed").indexOf(end.state()))
                .toList();
    }

    private List<Object> outcome(List<Integer> codes, String work) throws Exception {
        String last = kind.equals("chain") ? work + ".next" : work;
        Path export = Files.createDirectory(shell.folder.resolve(work + ".export"));
        Tarmill.at(shell.folder + "/" + last, Options.none()).export(export.toString());
        JsonNode summary = Shell.json(shell.read(last + "/jobs/main/summary.json"));
        return List.of(
                codes,
                shell.read(last + "/jobs/main/aggregate/n"),
                Stream.of("state", "current", "done", "failed", "stale")
                        .map(summary::get)
                        .toList(),
                shell.sh("cut -d, -f1 " + last + "/jobs/main/failed.csv; cd " + work + ".export;"
                        + " find . -type f -exec cksum {} + | sort"));
    }
}
