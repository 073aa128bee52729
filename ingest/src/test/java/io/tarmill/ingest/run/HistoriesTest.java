package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.LIST;
import static io.tarmill.source.listing.SourceOptions.Switch.NESTED;
import static io.tarmill.source.listing.SourceOptions.Switch.PRUNE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.ingest.history.InputGarbage;
import io.tarmill.ingest.write.NameIndex;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Garbage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** After any history, with ingests that are cut short and with gc, the inputs are those of a fresh ingest, in order. */
class HistoriesTest extends WorkTest {
    /** They meet in all the ways that names can. */
    private static final List<String> NAMES = List.of(
            "a.csv",
            "a.csv.bz2",
            "a.tsv",
            "a.000001.csv",
            "c.dat",
            "d/a.csv",
            "d/s.tar",
            "e/s.tar",
            "e/f.zip",
            "s.tar/f0");

    private static final int SEEDS = Integer.getInteger("tarmill.seeds", 2);

    /** Whether rounds may leave the inputs in place, or fetch only a sample. Neither looks into {@code c.dat}. */
    private boolean mixed;

    private boolean inPlace;
    private SourceOptions.Sampler sampler;

    static Stream<Arguments> cases() {
        return withSeeds(0, 2);
    }

    static Stream<Arguments> moreCases() {
        return withSeeds(2, Math.max(3, 2 * SEEDS));
    }

    private static Stream<Arguments> withSeeds(int from, int to) {
        return Stream.of("folder", "nested", "glob", "list", "split", "split glob")
                .flatMap(kind -> IntStream.range(from, to).mapToObj(seed -> Arguments.of(kind, seed)));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("moreCases")
    void thatHoldsForMoreSeeds(String kind, int seed) throws IOException {
        theInputsAreThoseOfAFreshIngest(kind, seed);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theInputsAreThoseOfAFreshIngest(String kind, int seed) throws IOException {
        Random random = new Random(31L * seed + kind.length());
        mixed = seed % 2 == 1;
        save("in/d/first", "0");
        for (int round = 0; round < 16; round++) {
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                change(random);
            }
            saveList(random);
            Map<String, String> fresh = freshIngest(kind, round);
            inPlace = mixed && random.nextInt(3) > 0;
            if (mixed && random.nextInt(5) == 0) {
                sampler = names -> name -> name.startsWith("a");
                work.ingest(open(kind, NameIndex.MAX_INPUTS));
                assertThat(work.files().keySet())
                        .as("sample in round %d", round)
                        .containsExactlyElementsOf(fresh.keySet());
                sampler = null;
            } else if (random.nextInt(4) == 0) {
                int room = work.catalog().size() + random.nextInt(3);
                try {
                    work.ingest(open(kind, room));
                } catch (TarmillException cut) {
                    assertThat(cut).hasMessageContaining("the limit of a workspace");
                }
            } else {
                assertThat(work.ingest(open(kind, NameIndex.MAX_INPUTS)).files())
                        .as("round %d", round)
                        .containsExactlyEntriesOf(fresh);
                assertThat(inPlace || work.catalog().inPlace().isEmpty()).isTrue();
                int batches = work.catalog().sourceRecords().size();
                assertThat(work.ingest(open(kind, NameIndex.MAX_INPUTS))
                                .catalog()
                                .sourceRecords())
                        .as("the same again in round %d", round)
                        .hasSize(batches);
            }
            if (random.nextInt(5) == 0) {
                collectGarbage();
            }
        }
    }

    private Map<String, String> freshIngest(String kind, int round) throws IOException {
        inPlace = false;
        return new Work(folder.resolve("fresh" + round))
                .ingest(open(kind, NameIndex.MAX_INPUTS))
                .files();
    }

    private Ingest open(String kind, int room) {
        String source = kind.equals("list") ? "list" : kind.contains("glob") ? "in/**" : "in";
        SourceOptions switches = kind.equals("list")
                ? SourceOptions.of(PRUNE, LIST)
                : kind.equals("nested") ? SourceOptions.of(PRUNE, NESTED) : SourceOptions.of(PRUNE);
        ReadingOptions options = new ReadingOptions(
                List.of(),
                List.of(),
                Set.of("bz2"),
                1L << 40,
                false,
                2,
                folder,
                kind.startsWith("split") ? new Cutting.Split(4, "lines") : null,
                "",
                inPlace);
        return Ingest.open(
                folder.resolve(source).toString(),
                sampler == null ? switches : switches.sampledBy(sampler),
                options,
                System.in,
                room);
    }

    private void change(Random random) throws IOException {
        String name = NAMES.get(random.nextInt(NAMES.size()));
        Path file = folder.resolve("in/" + name);
        Path other = folder.resolve("in/" + NAMES.get(random.nextInt(NAMES.size())));
        int how = Files.exists(file) ? random.nextInt(6) : 0;
        if (how == 1) {
            Files.delete(file);
        } else if (how == 2) {
            Files.write(file, Files.readAllBytes(file));
        } else if (how == 3
                && name.matches(".*\\.(tar|zip)") == other.toString().matches(".*\\.(tar|zip)")
                && name.endsWith(".zip") == other.toString().endsWith(".zip")) {
            Files.createDirectories(other.getParent());
            Files.move(file, other, StandardCopyOption.REPLACE_EXISTING);
        } else {
            // Many have the same length, and all the same time.
            Files.setLastModifiedTime(save("in/" + name, bytesFor(name, random)), FileTime.fromMillis(0));
        }
    }

    private byte[] bytesFor(String name, Random random) throws IOException {
        String lines =
                random.ints(1 + random.nextInt(4), 0, 2).mapToObj(n -> n + "\n").collect(Collectors.joining());
        Map<String, String> members = new TreeMap<>(Map.of("f" + random.nextInt(2), lines, "g", "1\n"));
        if (name.endsWith(".tar") || (name.endsWith(".dat") && random.nextBoolean() && !mixed)) {
            return Tar.of(members).end();
        }
        return name.endsWith(".zip")
                ? ZipTest.zip(members)
                : Tar.compress(name.endsWith(".bz2") && random.nextInt(4) > 0 ? "bz2" : "tar", lines);
    }

    private void saveList(Random random) throws IOException {
        List<String> lines = new ArrayList<>(List.of("in/d/first"));
        NAMES.stream()
                .filter(name -> Files.exists(folder.resolve("in/" + name)))
                .forEach(name -> lines.add((random.nextInt(6) == 0 ? folder + "/" : "") + "in/" + name));
        Collections.rotate(lines, random.nextInt(3) == 0 ? 1 : 0);
        save("list", String.join("\n", lines));
    }

    private void collectGarbage() throws IOException {
        try (Lease lease = work.workspace.leaseInputs(work.notes::add).orElseThrow()) {
            Catalog catalog = work.workspace.catalogForWriting(lease);
            for (Garbage garbage : new InputGarbage(work.workspace.storage(), catalog, lease).find()) {
                garbage.freeing().get();
            }
        }
    }
}
