package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.MemberName;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.pack.PackReader;
import io.tarmill.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Other projects' test archives, against what GNU tar makes of them. */
class PublicArchivesTest extends WorkTest {
    private static final String WHOLE_WITHOUT_FILES = ".*/(directory|emptyDir|longsymlink/gnu|trailing-slash)\\.tar";

    @TestFactory
    Stream<DynamicTest> eachArchiveGivesTheFilesThatGnuTarGives() throws IOException {
        Path formats = Checkout.formats();
        Map<String, List<String[]>> members =
                rows(formats, "EXPECTED-tar-members.tsv").collect(Collectors.groupingBy(row -> row[0]));
        return rows(formats, "EXPECTED-tar.tsv")
                .map(row -> DynamicTest.dynamicTest(row[0], () -> {
                    Work own = new Work(Files.createTempDirectory(folder, "work"));
                    if (row[0].contains("/damaged/")) {
                        checkDamaged(own, formats.resolve(row[0]), members.getOrDefault(row[0], List.of()));
                    } else if (row[1].equals("skipped")) {
                        checkHuge(own, formats.resolve(row[0]));
                    } else if (row[0].matches(WHOLE_WITHOUT_FILES)) {
                        assertThatThrownBy(() -> own.ingest(formats.resolve(row[0])))
                                .hasMessageContaining("gives no input");
                    } else {
                        ingest(own, formats.resolve(row[0]), Work.PLAIN.maxFileSize());
                        assertThat(digests(own)).isEqualTo(expected(members.getOrDefault(row[0], List.of())));
                    }
                }));
    }

    /** GNU tar accepts an archive that just stops; tarmill does so only when told to salvage. */
    private static void ingest(Work work, Path archive, long maxFileSize) throws IOException {
        try {
            work.ingest(Work.open(archive, Work.options(List.of(), List.of(), Set.of(), maxFileSize, false)));
        } catch (TarmillException e) {
            assertThat(e)
                    .matches(Work::isStorage)
                    .hasMessageFindingMatch("without tar's end marker|pax-path-hdr.tar ends");
            work.ingest(Work.open(archive, Work.options(List.of(), List.of(), Set.of(), maxFileSize, true)));
        }
        assertThat(work.complete()).isTrue();
    }

    private static void checkHuge(Work work, Path archive) throws IOException {
        ingest(work, archive, 1 << 20);
        assertThat(work.files().values()).anyMatch(content -> content.contains("--max-file-size"));
    }

    private static void checkDamaged(Work work, Path archive, List<String[]> members) throws Exception {
        try {
            work.ingest(archive);
            if (archive.endsWith("sparse-formats.tar")) {
                // GNU tar stumbles over stretches that are not whole blocks, so the table has no right bytes for it.
                // This is the SHA-256 that Python's tarfile gives for the file in each of the four sparse formats.
                assertThat(digests(work).values())
                        .filteredOn("ed7c086b492e5f08afd6f20f81d445bcc007c24c5f6aad6d30f9d7e5a9ae34d9"::equals)
                        .hasSize(4);
            } else {
                assertThat(digests(work).values())
                        .isNotEmpty()
                        .isSubsetOf(expected(members).values());
            }
        } catch (TarmillException e) {
            assertThat(e).hasMessageFindingMatch("is damaged at|ends |not a tar archive");
            assertThat(work.complete()).isFalse();
        }
    }

    private static Map<String, String> expected(List<String[]> members) {
        Map<String, String> digests = new TreeMap<>();
        for (String[] row : members) {
            String latin = Pattern.compile("\\\\x(..)")
                    .matcher(row[3])
                    .replaceAll(
                            hex -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex.group(1), 16))));
            digests.put(MemberName.shown(RawNames.decode(latin.getBytes(ISO_8859_1))), row[2]);
        }
        return digests;
    }

    private static Map<String, String> digests(Work work) throws Exception {
        Map<String, String> digests = new TreeMap<>();
        PackReader reader = new PackReader(work.workspace.storage());
        for (Input input : work.catalog().inputs().toList()) {
            byte[] bytes = input.extent() == null ? input.problem().getBytes(UTF_8) : reader.bytes(input.extent());
            digests.put(
                    input.name(),
                    HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes)));
        }
        return digests;
    }

    private static Stream<String[]> rows(Path formats, String table) throws IOException {
        return Files.readAllLines(formats.resolve(table)).stream().skip(1).map(line -> line.split("\t"));
    }
}
