package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Units;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitTest extends WorkTest {
    private static final List<String> RECORDS = List.of("lines", "lines:4", "csv", "start:>", "start:<page>");
    private static final List<String> TOKENS =
            List.of("\n", "\n", "\r\n", "\"", ",", " ", ">", "<page>", "<pa", "x", "\0", "\u00ff");

    private static ReadingOptions split(long size, String records) {
        return cutting(new Cutting.Split(size, records));
    }

    private static ReadingOptions cutting(Cutting cutting) {
        return new ReadingOptions(
                List.of(),
                List.of(),
                Set.of("bz2", "gz", "xz", "zst"),
                1L << 40,
                false,
                2,
                Work.PLAIN.scratch(),
                cutting,
                "",
                false);
    }

    private Map<String, String> parts(String name, String text, long size, String records) throws IOException {
        work = new Work(Files.createTempDirectory(folder, "work"));
        return work.ingest(Work.open(save(name, text), split(size, records))).files();
    }

    private static void ingestOnly(Work work, int inputs, Path source, ReadingOptions options) {
        assertThatThrownBy(() ->
                        work.ingest(Ingest.open(source.toString(), SourceOptions.of(), options, System.in, inputs)))
                .hasMessageContaining("the limit of a workspace");
    }

    @Test
    void aPartHasAsManyWholeRecordsAsFit() throws IOException {
        assertThat(parts("a.txt", "1\n22\n3\nlonger\n4", 5, ""))
                .containsExactly(
                        Map.entry("a.000001.txt", "1\n22\n"),
                        Map.entry("a.000002.txt", "3\n"),
                        Map.entry("a.000003.txt", "longer\n"),
                        Map.entry("a.000004.txt", "4"));
        assertThat(work.noted("records larger")).isEqualTo(1);
        assertThat(parts("a.txt", "1\n22\n", 5, "")).containsOnlyKeys("a.txt");
        assertThatThrownBy(() -> parts("a.txt", "", 5, ""))
                .matches(Work::isUsage)
                .hasMessageContaining("is empty");
        assertThat(parts("a.fq", "1\n2\n3\n4\n5\n6\n", 7, "lines:2").values())
                .containsExactly("1\n2\n", "3\n4\n", "5\n6\n");
        assertThat(parts("w.xml", "<m>\n  <page>\na <page>\n\t<page>b\n</m>", 22, "start:<page>")
                        .values())
                .containsExactly("<m>\n", "  <page>\na <page>\n", "\t<page>b\n</m>");
    }

    @Test
    void everyPartOfATableHasTheHeaderAndNoValueIsCut() throws IOException {
        String header = "\u00ef\u00bb\u00bfsep=;\r\n\"a\nb\";c\r\n";
        List<String> rows = List.of("\"x\"\"\n\";1\r\n", "5\" disk;2\r\n", "a,\"b;3\r\n", "y;\"4\n\n\"");
        assertThat(parts("t.csv", header + String.join("", rows), 1, "csv").values())
                .containsExactlyElementsOf(rows.stream().map(header::concat).toList());
        assertThat(work.notes).isEmpty();
    }

    /** ⏎ is a line end, and ¶ parts the header from the rows, and those from each other. */
    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '§', textBlock = """
            csv:no-header     → ¶1,a⏎¶2,b⏎
            csv               → # made by: x, "y⏎# on: Monday⏎id,n⏎¶a,1⏎¶b,2⏎
            csv:skip=1        → Results⏎⏎id,n⏎¶a,1⏎¶b,2⏎
            csv:header-rows=2 → id,mass⏎,kg⏎¶a,1⏎¶b,2⏎
            csv               → id^note⏎¶1^"a⏎b"⏎¶2^c⏎
            csv:no-quotes     → id,note⏎¶1,"a⏎¶2,café⏎
            """)
    void aTableIsCutAsTheReducerWouldReadIt(String records, String table) throws IOException {
        for (String end : List.of("\n", "\r\n", "\r")) {
            List<String> pieces = List.of(table.replace("⏎", end).split("¶"));
            assertThat(parts("t.csv", String.join("", pieces), 1, records).values())
                    .containsExactlyElementsOf(
                            pieces.stream().skip(1).map(pieces.get(0)::concat).toList());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '§', textBlock = """
            t.csv  → auto         → a,b⏎1,2⏎                 → --records csv
            t.XML  → auto         → <a>⏎</a>⏎                → --records start:
            t.csv  → csv          → a,1⏎b,2⏎                 → --records csv:no-header
            t.csv  → csv          → Results⏎id,n⏎a,1⏎b,2⏎    → --records csv:skip=1
            t.csv  → csv          → id,mass⏎,kg⏎a,1⏎         → --records csv:header-rows=2
            w.xml  → start:<page> → <page id="1">⏎<page id="2">⏎ → no line that starts with '<page>'
            r.fq   → auto         → @r⏎ACGT⏎+⏎III⏎@s⏎A⏎+⏎I⏎  → not as many qualities
            r.fa   → auto         → ACGT⏎ACGT⏎               → no line that starts with '>'
            """)
    void whatCouldBeCutWronglyIsRefusedAndLeavesTheOptionsOpen(String name, String records, String text, String cure)
            throws IOException {
        assertThatThrownBy(() -> parts(name, text.replace('⏎', '\n'), 4, records))
                .matches(Work::isUsage)
                .hasMessageContaining(cure);
        assertThat(String.join(
                        "",
                        work.ingest(Work.open(folder.resolve(name), split(4, "lines")))
                                .files()
                                .values()))
                .isEqualTo(text.replace('⏎', '\n'));
    }

    @Test
    void readsAndSequencesAreKeptWholeByTheirSuffix() throws IOException {
        List<String> reads = List.of("@a\nAC\nGT\n+a\n@I\n+I\n", "@b\r\nA\r\n+\r\n@\r\n", "@c\n\n+\n\n", "@d\nA\n+\nI");
        assertThat(parts("r.fastq", String.join("", reads), 1, "").values()).containsExactlyElementsOf(reads);
        assertThat(parts("s.fa", ">a\nAC\nGT\n>b\nA\n", 1, "").values()).containsExactly(">a\nAC\nGT\n", ">b\nA\n");
    }

    @Test
    void whatWasCutAsLinesGoesOnUnlessItsSuffixSaysOtherwise() throws IOException {
        parts("a.txt", "1\n2\n", 2, "lines");
        assertThat(work.ingest(Work.open(folder.resolve("a.txt"), split(2, ""))).files())
                .hasSize(2);
        parts("a.fq", "@a\nA\n+\nI\n", 2, "lines");
        assertThatThrownBy(() -> work.ingest(Work.open(folder.resolve("a.fq"), split(2, ""))))
                .hasMessageContaining("made with --records lines");
    }

    @Test
    void partsOfOneNumberFormAGroupUnlessTheirFilesDifferInLength() throws IOException {
        ReadingOptions everyTwo = cutting(Cutting.Split.every(2, ""));
        save("in/s_R1.fq", "@r\nA\n+\nI\n".repeat(5));
        for (int reads : List.of(5, 4, 6, 5)) {
            save("in/s_R2.fq", "@r\nACGT\n+\nIIII\n".repeat(reads) + "\n");
            work.ingest(Work.open(folder.resolve("in"), everyTwo));
            assertThat(groups())
                    .containsExactly("s.000001 2", "s.000002 2", reads == 5 ? "s.000003 2" : "s.000003 unequal");
        }
        save("in/s_R2.fq", "@r\nA\n+\nI\n".repeat(4));
        work.ingest(Work.open(folder.resolve("in"), everyTwo));
        Files.delete(folder.resolve("in/s_R2.fq"));
        work.ingest(Ingest.open(folder + "/in", SourceOptions.of(SourceOptions.Switch.PRUNE), everyTwo));
        assertThat(groups()).containsExactly("s.000001 1", "s.000002 1", "s.000003 1");
    }

    private List<String> groups() throws IOException {
        Units units = Units.of(work.catalog(), new Grouping("(.*)_R[12]", 0));
        return Arrays.stream(units.order())
                .mapToObj(units::get)
                .map(unit -> unit.name() + " "
                        + (unit.problem().contains("unequal length")
                                ? "unequal"
                                : unit.members().size()))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            csv           → Total,3 → 2
            csv:totals    → Total,9 → 2
            csv:no-totals → Total,3 → 3
            csv           → c,3     → 3
            csv           → Total,9 → 0
            csv           → ,3      → 0
            """)
    void aClosingRowOfTotalsIsNoUnit(String records, String last, int rows) throws IOException {
        Path table = save("t.csv", "k,n\na,1\nb,2\n" + last + "\n");
        ReadingOptions options = cutting(new Cutting.Rows(records));
        if (rows == 0) {
            assertThatThrownBy(() -> Work.open(table, options))
                    .matches(Work::isUsage)
                    .hasMessageContaining("--records csv:totals");
        } else {
            assertThat(work.ingest(Work.open(table, options)).files()).hasSize(rows);
        }
    }

    @Property(tries = 60, seed = "16", shrinking = ShrinkingMode.OFF)
    void anyBytesKilledAnywhereGivePartsThatJoinToTheOriginal(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String records = RECORDS.get(random.nextInt(RECORDS.size()));
        // The first rows tell the reader of tables what it has before it.
        String header = records.equals("csv") ? "a,b\n" : "";
        String start = records.equals("csv") ? "x,1\n".repeat(17_000) : StringUtils.substringAfter(records, "start:");
        int length = random.nextInt(4) == 0 ? 150_000 : random.nextInt(300);
        StringBuilder made = new StringBuilder(header + start + "x");
        length += start.length();
        while (made.length() < length) {
            made.append(
                    random.nextInt(9) == 0
                            ? Tar.noise(random.nextLong(), 9)
                            : TOKENS.get(random.nextInt(TOKENS.size())));
        }
        String text = made.toString();
        int size = 1 + length / 60 + random.nextInt(1 + length / 3);
        ReadingOptions options = split(size, records);
        String suffix = List.of("tar", "bz2", "gz", "xz", "zst").get(random.nextInt(5));
        String name = suffix.equals("tar") ? "big.txt" : "big.txt." + suffix;
        byte[] bytes = Tar.compress(suffix, text);
        Path temp = Files.createTempDirectory("split");
        try {
            Path file = Files.write(Files.createDirectory(temp.resolve("in")).resolve(name), bytes);
            Path tar = Files.write(
                    temp.resolve("in.tar"),
                    Tar.of(Map.of(name, new String(bytes, ISO_8859_1))).end());
            Map<String, String> calm = new Work(temp.resolve("calm"))
                    .ingest(Work.open(file, options))
                    .files();
            assertThat(header
                            + calm.values().stream()
                                    .map(part -> part.substring(header.length()))
                                    .collect(Collectors.joining()))
                    .isEqualTo(text);
            assertThat(calm.values()).allMatch(part -> part.startsWith(header));

            Path source = List.of(file, tar, file.getParent()).get(random.nextInt(3));
            Work killed = new Work(temp.resolve("killed"));
            for (int at = 1 + random.nextInt(calm.size()); at < calm.size(); at += 1 + random.nextInt(calm.size())) {
                ingestOnly(killed, at, source, options);
            }
            assertThat(killed.ingest(Work.open(source, options)).files()).containsExactlyEntriesOf(calm);
            assertThat(killed.catalog().size()).isEqualTo(calm.size());
        } finally {
            org.apache.commons.io.file.PathUtils.deleteDirectory(temp);
        }
    }

    @Test
    void aBzip2FileIsEnteredInTheMiddle() throws Exception {
        Programs.require("bzip2");
        sh("seq 400000 | bzip2 -1 > n.txt.bz2");
        Path file = folder.resolve("n.txt.bz2");
        ingestOnly(work, 20, file, split(100_000, ""));
        // Only a reader that starts from the top would meet this damage.
        work.spoilUnseen(file, (int) Files.size(file) / 3);
        assertThat(String.join(
                        "",
                        work.ingest(Work.open(file, split(100_000, ""))).files().values()))
                .isEqualTo(sh("seq 400000"));
    }

    @Test
    void ofAChangedFileOnlyTheChangedPartsAreNew() throws IOException {
        save("in/a.txt", "1\n2\n3\n4\n");
        work.ingest(Work.open(folder.resolve("in"), split(2, "")));
        save("in/a.txt", "1\n7\n3\n");
        assertThat(work.ingest(Work.open(folder.resolve("in"), split(2, ""))).files())
                .isEqualTo(Map.of("a.000001.txt", "1\n", "a.000002.txt", "7\n", "a.000003.txt", "3\n"));
        assertThat(work.catalog().size()).isEqualTo(5);
        save("in/a.txt", "9\n");
        assertThat(work.ingest(Work.open(folder.resolve("in"), split(2, ""))).files())
                .isEqualTo(Map.of("a.txt", "9\n"));
        assertThatThrownBy(() -> work.ingest(Work.open(folder.resolve("in"), split(3, ""))))
                .hasMessageContaining("--split 2");
    }

    @Test
    void nothingStaysOfAMemberThatWasNotAllThere() throws Exception {
        sh("seq 300000 > n; gzip -k n; head -c 400000 n.gz > cut.gz; tar -cf cut.tar cut.gz; tar -cf n.tar"
                + " n; echo 1 > one; tar -cf one.tar one");
        ReadingOptions options = split(100_000, "");
        assertThat(work.ingest(Work.open(folder.resolve("cut.tar"), options)).files())
                .containsOnlyKeys("cut");
        assertThat(work.files().get("cut")).startsWith("!it cannot be decompressed");

        Work replaced = new Work(folder.resolve("replaced"));
        ingestOnly(replaced, 3, folder.resolve("n.tar"), options);
        assertThat(replaced.ingest(Work.open(folder.resolve("one.tar"), options))
                        .files())
                .containsOnlyKeys("one");

        sh("head -c 900000 n.tar > short.tar; ");
        Work damaged = new Work(folder.resolve("damaged"));
        assertThatThrownBy(() -> damaged.ingest(Work.open(folder.resolve("short.tar"), options)))
                .hasMessageContaining("ends in the middle");
        assertThat(damaged.files()).isEmpty();
        assertThatThrownBy(
                        () -> new Work(folder.resolve("single")).ingest(Work.open(folder.resolve("cut.gz"), options)))
                .hasMessageContaining("cut short");
    }

    @Test
    void hardLinksAreSplitTooAndLostPartsAreStoredAgain() throws Exception {
        sh("seq 3 > a; ln a b; tar -cf in.tar a b");
        for (String source : List.of("in.tar", "a")) {
            Work own = new Work(folder.resolve("work-" + source));
            Map<String, String> before =
                    own.ingest(Work.open(folder.resolve(source), split(4, ""))).files();
            assertThat(before).containsEntry(source.equals("a") ? "a.000002" : "b.000002", "3\n");
            own.losePacks();
            assertThat(own.ingest(Work.open(folder.resolve(source), split(4, "")))
                            .files())
                    .isEqualTo(before);
        }
    }

    @Test
    void whatIsNoTextIsNotCut() throws IOException {
        String wide = "\u00ff\u00fea\0\n\0b\0\n\0";
        assertThatThrownBy(() -> parts("wide.txt", wide, 2, ""))
                .matches(Work::isUsage)
                .hasMessageContaining("UTF-16");
        assertThat(work.ingest(Tar.of(Map.of("wide.txt", wide)).end(), split(2, ""))
                        .files())
                .isEqualTo(Map.of("wide.txt", wide));
        assertThat(work.noted("left whole")).isEqualTo(1);
    }
}
