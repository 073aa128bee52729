package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.ingest.write.NameIndex;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.file.StoredFile;
import io.tarmill.source.listing.SourceAccess;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.InputReader;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Workspace;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** A workspace, and the calls that the command line makes on it. */
final class Work {
    static final ReadingOptions PLAIN = options(List.of(), List.of(), Set.of("bz2"), 1L << 40, false);
    static final ReadingOptions SALVAGE = options(List.of(), List.of(), Set.of("bz2"), 1L << 40, true);

    final List<String> notes = new CopyOnWriteArrayList<>();
    final Workspace workspace;

    Work(Path folder) throws IOException {
        this(Storage.at(folder.toString(), Map.of()));
    }

    Work(Storage storage) throws IOException {
        workspace = Workspace.openOrCreate(storage, "test");
    }

    /** Ingests SOURCE into WORK in a process of its own. */
    public static void main(String[] args) throws IOException {
        new Work(Path.of(args[1])).ingest(open(args[0], PLAIN));
    }

    static Process start(String source, Path work, String heap) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ProcessBuilder(
                        java,
                        "-Xmx" + heap,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Work.class.getName(),
                        source,
                        work.toString())
                .redirectErrorStream(true)
                .start();
    }

    static ReadingOptions options(
            List<String> include, List<String> exclude, Set<String> decompress, long maxFileSize, boolean salvage) {
        return new ReadingOptions(
                include,
                exclude,
                decompress,
                maxFileSize,
                salvage,
                2,
                ReadingOptions.defaults().scratch(),
                null,
                "",
                false);
    }

    static Ingest open(Object source, ReadingOptions options) {
        return Ingest.open(source.toString(), SourceOptions.of(), options);
    }

    static Ingest open(Object source, SourceOptions sourceOptions) {
        return Ingest.open(source.toString(), sourceOptions, PLAIN);
    }

    static Ingest pipe(InputStream in, ReadingOptions options) {
        return Ingest.open("-", SourceOptions.of(), options, in, NameIndex.MAX_INPUTS);
    }

    Work ingest(Object source, SourceOptions.Switch... switches) throws IOException {
        return ingest(open(source, SourceOptions.of(switches)));
    }

    Work ingest(byte[] piped) throws IOException {
        return ingest(piped, PLAIN);
    }

    Work ingest(byte[] piped, ReadingOptions options) throws IOException {
        return ingest(pipe(new ByteArrayInputStream(piped), options));
    }

    Work ingest(Ingest ingest) throws IOException {
        try (ingest) {
            Ingest.holdingsOf(workspace, ingest.options()).ifPresent(held -> ingest.check(workspace, held));
            try (Lease lease = workspace.leaseInputs(notes::add).orElseThrow()) {
                ingest.run(workspace, ingest.catalogForWriting(workspace, lease), lease, notes::add);
            }
        }
        return this;
    }

    /** Reads until there are that many inputs, as if it were killed there. */
    void ingestOnly(int inputs, Object source, SourceOptions.Switch... switches) {
        assertThatThrownBy(() ->
                        ingest(Ingest.open(source.toString(), SourceOptions.of(switches), PLAIN, System.in, inputs)))
                .hasMessageContaining("the limit of a workspace");
    }

    /** Flips a bit of a half-read archive, and has the catalog take the file for untouched all the same. */
    void spoilUnseen(Path archive, int offset) throws IOException {
        Storage storage = Storage.at(archive.toString(), Map.of());
        String before = StoredFile.named(() -> storage, "", "").stamp();
        Files.write(archive, Tar.flip(Files.readAllBytes(archive), offset));
        String after = StoredFile.named(() -> storage, "", "").stamp();
        try (Lease lease = workspace.leaseInputs(notes::add).orElseThrow()) {
            Catalog catalog = workspace.catalogForWriting(lease);
            String sourceRecord = catalog.sourceRecords().stream()
                    .filter(text -> text.contains(before))
                    .reduce((earlier, later) -> later)
                    .orElseThrow();
            catalog.append(
                    new Catalog.Batch(List.of(), List.of(), catalog.state(), sourceRecord.replace(before, after)),
                    lease);
        }
    }

    /** Spoils every pack, and reports that as {@code verify} does. */
    void losePacks() throws IOException {
        List<String> packs = List.copyOf(catalog().packs());
        for (String pack : packs) {
            workspace.storage().replace(pack, new byte[9]);
        }
        workspace.report(new Damage(packs, false, false));
    }

    Catalog catalog() throws IOException {
        return workspace.catalog();
    }

    boolean complete() throws IOException {
        return catalog().state().complete();
    }

    /** Each input's bytes as Latin-1 text, or "!" and its problem. */
    Map<String, String> files() throws IOException {
        Map<String, String> files = new LinkedHashMap<>();
        try (InPlaceSources sources = new SourceAccess(Map.of(), List.of(), null);
                InputReader reader = new InputReader(new PackReader(workspace.storage()), sources)) {
            for (Input input : catalog().inputs().toList()) {
                assertThat(files.put(input.name(), content(input, reader)))
                        .as("a second %s", input.name())
                        .isNull();
            }
        }
        return files;
    }

    private static String content(Input input, InputReader reader) throws IOException {
        if (!input.problem().isEmpty()) {
            return "!" + input.problem();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            reader.copy(input, bytes);
        } catch (InPlaceFailure e) {
            return (InPlaceFailure.isBadInput(e) ? "!" : "?") + e.getMessage();
        }
        return bytes.toString(ISO_8859_1);
    }

    long noted(String phrase) throws IOException {
        return catalog().state().noted().entrySet().stream()
                .filter(entry -> entry.getKey().contains(phrase))
                .mapToLong(entry -> entry.getValue().count())
                .sum();
    }

    static boolean isUsage(Throwable e) {
        return e instanceof TarmillException refusal && refusal.isUsage();
    }

    static boolean isStorage(Throwable e) {
        return e instanceof TarmillException refusal && !refusal.isUsage();
    }
}
