package io.tarmill.aggregate.fold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.aggregate.reducer.Folding;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.aggregate.report.Summary;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.Origin;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.workspace.Damage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AggregatorTest extends JobTestBase {
    private static final Map<String, String> BOTH = Map.of("n", "sum", "t", "concat");
    private static final Activity TWO_SLOTS =
            new Activity(null, 1, -1, List.of(new Activity.Machine("node1", 2, 2, 0, 1, "", 0)), "", null);

    private static Map<String, String> outputs(int n) {
        return Map.of("n", "files 1\nsum " + n + "\n", "t", n + "\n");
    }

    private void done(int count) throws IOException {
        work.addInputs(count);
        work.succeed(IntStream.rangeClosed(1, count), AggregatorTest::outputs);
    }

    private void assertCovers(int count) throws IOException {
        assertThat(work.text("aggregate/n")).isEqualTo("files\t" + count + "\nsum\t" + count * (count + 1L) / 2 + "\n");
        assertThat(work.text("aggregate/t"))
                .isEqualTo(
                        IntStream.rangeClosed(1, count).mapToObj(n -> n + "\n").collect(Collectors.joining()));
        assertThat(work.summary().covered()).isEqualTo(count);
    }

    @Test
    void writesAggregatesAndReportsOfWhatTheStoredLedgerHolds() throws IOException {
        done(3);
        work.addInputs(List.of("=cmd|x;=1", "later"), 0, Map.of());
        work.fail(4, "ValueError: bad, \"very\"");
        work.aggregate(BOTH);

        assertCovers(3);
        assertThat(work.job.folder().read().counts()).isEqualTo(new FileCounts(3, 1, 1));
        Summary summary = work.summary();
        assertThat(summary.state()).isEqualTo("incomplete");
        assertThat(summary.aggregates().get("t"))
                .isEqualTo(new Summary.Aggregate(
                        "concat", 6, HexFormat.of().toHexDigits(Hashes.crc("1\n2\n3\n".getBytes(UTF_8), 0, 6))));
        assertThat(work.text("failed.csv"))
                .startsWith("file,cause,group,")
                .contains("\n\"'=cmd|x;=1\",exit," + summary.failures().get(0).id() + ",")
                .endsWith(",\"ValueError: bad, \"\"very\"\"\",1,1,node1,tarmill retry work --cause exit\n");
    }

    @Test
    void nothingToDoRunsNoTaskAndRewritesNoAggregate() throws IOException {
        done(3);
        work.aggregate(BOTH);
        Object before = Files.getAttribute(work.file("aggregate/n"), "fileKey");
        FileUtils.deleteDirectory(work.file("partials").toFile());
        work.tasks.set(0);
        work.aggregate(BOTH);

        assertThat(work.tasks).hasValue(0);
        assertThat(Files.getAttribute(work.file("aggregate/n"), "fileKey")).isEqualTo(before);
        assertThat(work.summary().outputsRead()).isZero();
        assertCovers(3);
    }

    @Test
    void aBadOutputCountsInNoAggregateUntilTheReducerChanges() throws IOException {
        done(2);
        work.addInputs(1);
        work.succeed(IntStream.of(3), n -> Map.of("a", "x", "n", "files 1\n\nsum NaN\n", "t", "3\n"));
        work.aggregate(Map.of("a", "concat", "n", "sum", "t", "concat"));

        assertCovers(2);
        assertThat(work.text("aggregate/a")).isEmpty();
        assertThat(work.job.folder().read().failure(3).orElseThrow().detail()).startsWith("output n, line 3: 'NaN'");
        assertThat(work.summary().state()).isEqualTo("failed");

        work.aggregate(Map.of("t", "concat"));
        assertThat(work.text("aggregate/t")).isEqualTo("1\n2\n3\n");
        assertThat(work.summary().state()).isEqualTo("done");
        assertThat(work.file("aggregate/n")).doesNotExist();
        assertThat(work.partials()).hasSize(1);
    }

    @Test
    void aRetryReadsOnlyItsRunAndDamagedPartialsAreMadeAgain() throws IOException {
        int count = (Folding.FAN_IN + 8) * ResultRun.LENGTH;
        done(count);
        work.aggregate(BOTH);
        assertCovers(count);
        List<Path> partials = work.partials();
        List<ResultRun.Placed> runs = ResultRun.cut(work.job, ResultRun.LENGTH, () -> {});
        assertThat(runs).hasSizeGreaterThan(Folding.FAN_IN);
        assertThat(partials).hasSizeGreaterThan(runs.size());

        work.job.ledger().reopen(IntStream.of(2000));
        work.succeed(IntStream.of(2000), AggregatorTest::outputs);
        work.aggregate(BOTH);
        assertCovers(count);
        assertThat(work.summary().outputsRead()).isEqualTo(lengthOfRunWith(2000, runs));
        assertThat(work.partials()).hasSameSizeAs(partials);

        Random random = new Random(1);
        for (Path partial : work.partials()) {
            byte[] bytes = Files.readAllBytes(partial);
            bytes[random.nextInt(bytes.length)] ^= 0x10;
            Files.write(partial, random.nextInt(4) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes);
        }
        Files.delete(work.file("aggregate/n"));
        Files.delete(work.file("aggregate/t"));
        work.aggregate(BOTH);
        assertCovers(count);
    }

    private static int lengthOfRunWith(int position, List<ResultRun.Placed> runs) {
        int passed = 0;
        for (ResultRun.Placed placed : runs) {
            passed += placed.run().files();
            if (passed >= position) {
                return placed.run().files();
            }
        }
        return 0;
    }

    @Test
    void aFileThatComesFirstIsFoldedFirstAndOnlyItsRunIsReadAgain() throws IOException {
        int count = 12 * ResultRun.LENGTH;
        done(count);
        work.aggregate(BOTH);
        String before = work.text("aggregate/t");
        int firstRun =
                ResultRun.cut(work.job, ResultRun.LENGTH, () -> {}).get(0).run().files();
        work.addInputs(1);
        work.succeed(IntStream.of(count + 1), AggregatorTest::outputs);
        work.moveToEnd(IntStream.rangeClosed(1, count).toArray());
        work.aggregate(BOTH);
        assertThat(work.text("aggregate/t")).isEqualTo(outputs(count + 1).get("t") + before);
        assertThat(work.summary().outputsRead()).isEqualTo(firstRun + 1);
    }

    @Test
    void aDoubtFailsItsFileAndNamesTheLineThatSettlesIt() throws IOException {
        work.addInputs(2);
        work.succeed(IntStream.of(1, 2), n -> Map.of("n", "  " + n + " 404\n", "all", ""));
        work.aggregate(new TreeMap<>(Map.of("n", "sum", "all", "concat")));
        assertThat(work.summary().failed()).isEqualTo(2);
        String line = work.summary().failures().get(0).aggregate().get(0);
        assertThat(line).endsWith("--reduce all=concat --reduce n=sum:count-first");
        assertThat(work.text("report.html")).contains("n=sum:count-first");

        work.aggregate(Map.of("n", "sum:count-first"));
        assertThat(work.summary().failed()).isZero();
        assertThat(work.text("aggregate/n")).isEqualTo("404\t3\n");
    }

    @Test
    void firstRowsThatDifferLikeDataFailTheirFilesWheneverTheyCame() throws IOException {
        List<String> tables = List.of("ann,Oslo\nbob,Rome\n", "eve,Bern\n", "joe,Graz\n");
        work.addInputs(3);
        work.succeed(IntStream.of(1, 2), n -> Map.of("t", tables.get(n - 1)));
        work.aggregate(Map.of("t", "csv"));
        work.succeed(IntStream.of(3), n -> Map.of("t", tables.get(n - 1)));
        work.aggregate(Map.of("t", "csv"));
        assertThat(work.summary().failed()).isEqualTo(3);
        assertThat(work.text("aggregate/t")).isEqualTo("file\n");
        assertThat(work.summary().failures().get(0).aggregate().get(0)).endsWith("t=csv:no-header");
    }

    @Test
    void reportsDoNotOutliveTheResultsThatTheyTellOf() throws IOException {
        done(3);
        work.aggregate(BOTH);
        Reports idle = work.reports(BOTH);
        idle.withdraw();
        idle.restore();
        assertThat(work.summary().current()).isTrue();

        Reports redo = work.reports(BOTH);
        redo.withdraw();
        assertThat(work.summary().state()).isEqualTo("running");
        assertThat(work.summary().current()).isFalse();
        assertThat(work.file("report.html")).doesNotExist();
        assertThat(work.file("failed.csv")).doesNotExist();

        work.job.ledger().reopen(IntStream.of(2));
        work.succeed(IntStream.of(2), AggregatorTest::outputs);
        redo.restore();
        work.reports(BOTH).restore();
        assertThat(work.summary().state()).isEqualTo("done");
        assertThat(work.summary().current()).isFalse();
        assertThat(work.summary().aggregateError()).isNotEmpty();
        assertThat(work.text("report.html")).contains("The aggregates are out of date");

        work.aggregate(BOTH);
        assertThat(work.summary().current()).isTrue();
        assertThat(work.summary().aggregateError()).isEmpty();
    }

    @Test
    void aggregatesThatVerifyFoundDamagedAreWrittenAgain() throws IOException {
        done(3);
        work.aggregate(BOTH);
        Files.writeString(work.file("aggregate/t"), "9\n9\n9\n");
        work.job.folder().report(new Damage(List.of(), false, true));
        work.aggregate(BOTH);
        assertCovers(3);
    }

    @Test
    void aSummaryIsNotBelievedIfARunEndedBeforeReplacingIt() throws IOException {
        done(3);
        work.aggregate(BOTH);
        Files.writeString(work.file("aggregate/t"), "9\n9\n9\n");
        Files.writeString(work.file("aggregate/other"), "of that run");
        Files.writeString(work.file("aggregate/mine.txt"), "the user's");
        Files.writeString(work.file("partials/publishing.json"), "{\"aggregates\": [\"t\", \"other\"]}");
        work.aggregate(BOTH);

        assertCovers(3);
        assertThat(work.file("aggregate/other")).doesNotExist();
        assertThat(work.file("aggregate/mine.txt")).exists();
    }

    @Test
    void aDamagedResultPackIsNotBlamedOnItsFiles() throws IOException {
        work.addInputs(1);
        Origin origin = work.succeed(IntStream.of(1), AggregatorTest::outputs);
        Path pack = work.root.resolve("work").resolve(origin.pack());
        byte[] bytes = Files.readAllBytes(pack);
        bytes[30] ^= 1;
        Files.write(pack, bytes);

        assertThatThrownBy(() -> work.aggregate(BOTH))
                .hasMessageContaining("tarmill verify")
                .hasMessageNotContaining("\n");
        assertThat(work.summary().done()).isEqualTo(1);
        assertThat(work.summary().covered()).isZero();
        assertThat(work.summary().aggregateError()).contains("is damaged");
    }

    @Test
    void withoutReducersOnlyTheReportsAreWritten() throws IOException {
        done(2);
        work.aggregate(Map.of());
        assertThat(work.tasks).hasValue(0);
        assertThat(work.summary().aggregates()).isEmpty();
        assertThat(work.text("failed.csv").lines()).hasSize(1);
    }

    @Test
    void aDroppedAggregatesFolderMakesWayForAFile() throws IOException {
        work.addInputs(1);
        work.succeed(IntStream.of(1), n -> Map.of("out/a", "x"));
        work.aggregate(Map.of("out/a", "concat"));
        assertThat(work.text("aggregate/out/a")).isEqualTo("x");
        work.aggregate(Map.of("out", "concat"));
        assertThat(work.text("aggregate/out")).isEmpty();
    }

    @Test
    void followsTheLedgerAndLeavesWholeFilesWhenClosed() throws IOException {
        work.addInputs(4);
        Aggregator aggregator = work.aggregator(BOTH);
        try (aggregator) {
            aggregator.follow(() -> TWO_SLOTS);
            for (int n = 1; n <= 2; n++) {
                int covered = n;
                work.succeed(IntStream.of(n), AggregatorTest::outputs);
                await().atMost(Duration.ofMinutes(3))
                        .ignoreExceptions()
                        .until(() -> work.summary().covered() == covered);
            }
            assertThat(work.summary().state()).isEqualTo("running");
        }
        assertCovers(2);
        assertThatThrownBy(aggregator::finish).isInstanceOf(InterruptedIOException.class);
        assertThat(work.notes).isEmpty();
    }

    @Test
    void outputsComeInArchiveOrderWithoutThoseThatDoNotCount() throws IOException {
        work.addInputs(20);
        work.succeed(IntStream.of(17, 9, 4), AggregatorTest::outputs);
        work.succeed(IntStream.of(9, 2, 3), n -> n == 3 ? Map.of() : Map.of("t", "second"));
        work.addInputs(List.of("f4"), 4, Map.of());

        assertThat(StoredOutputs.of(work.job, 2).stream().flatMap(share -> Uncheck.get(() -> share.read("t"))))
                .map(pair -> pair.getKey() + "=" + new String(pair.getValue(), UTF_8))
                .containsExactly("f2=second", "f9=9\n", "f17=17\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a=total",
                "a=command: ",
                "a=class:",
                "a=csv:count-first",
                "a=csv:sep=ab",
                "a=csv:header:no-header",
                "a=csv:columns=x,x",
                "a=sum:",
                "a=concat:header",
                "a=class:a b",
                "../a=sum",
                "/a=sum",
                "a//b=sum",
                "=sum",
                "x=sum"
            })
    void wrongReducersAreWrongUsage(String option) {
        String[] sides = option.split("=", 2);
        assertThatThrownBy(() -> Reducers.check(Map.of(sides[0], sides[1], "x/y", "csv"), List.of()))
                .isInstanceOfSatisfying(
                        TarmillException.class, e -> assertThat(e.isUsage()).isTrue())
                .hasMessageContaining(option);
    }

    @Test
    void anUndeclaredOutputIsRefusedWithTheChoices() {
        assertThatThrownBy(() -> Reducers.check(Map.of("c", "sum"), List.of("a", "b")))
                .hasMessageEndingWith("are a, b.");
    }
}
