package io.tarmill.store.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Journal;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.FormatVersions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A folder that holds one source's inputs, and any number of jobs over them. */
public final class Workspace {
    /** The folder of the input packs. */
    public static final String INPUTS = "inputs";

    /** The file that makes a folder a workspace. */
    public static final String MARKER = "tarmill.json";

    private static final int FORMAT = 3;

    private static final int LONGEST_MARKER = 1 << 20;
    private static final String CATALOG = "catalog";
    private static final String LEASE = CATALOG + "/lease";
    private static final String CUTS = CATALOG + "/cuts.json";
    private static final String DAMAGE = CATALOG + "/damage.json";

    /**
     * The content of {@code tarmill.json}.
     *
     * @param source where the source was when it was first read; what identifies it is in the catalog's checkpoints
     */
    record Marker(int format, String source, String created) {}

    private final Storage storage;
    private final Marker marker;

    private Workspace(Storage storage, Marker marker) {
        this.storage = storage;
        this.marker = marker;
    }

    /** The workspace in this storage, if there is one. */
    public static Optional<Workspace> find(Storage storage) throws IOException {
        if (storage.stat(MARKER).isEmpty()) {
            return Optional.empty();
        }
        Optional<Marker> marker = Json.read(storage, MARKER, Marker.class);
        if (marker.isPresent() && marker.get().format() > FORMAT) {
            throw FormatVersions.tooNew(storage.describe(""));
        }
        return marker.map(found -> new Workspace(storage, found));
    }

    public static Workspace open(Storage storage) throws IOException {
        return find(storage)
                .orElseThrow(() -> TarmillException.usage(storage.describe("") + " is not a workspace: it has no "
                        + MARKER + ". Check the path, or make one with `tarmill run` or `tarmill ingest`."));
    }

    /** Opens the workspace, or makes one if the folder is empty or absent. */
    public static Workspace openOrCreate(Storage storage, String source) throws IOException {
        boolean occupied = storage.stat("")
                        .filter(item -> item.kind() != Storage.Kind.FOLDER)
                        .isPresent()
                || storage.children("").stream()
                        .anyMatch(item ->
                                !item.path().startsWith(".") && !item.path().equals("lost+found"));
        if (occupied) {
            return find(storage)
                    .orElseThrow(() -> TarmillException.usage(storage.describe("")
                            + " is neither a workspace nor an empty folder. Name a new folder for the workspace."));
        }
        try {
            storage.create(
                    MARKER, Json.pretty(new Marker(FORMAT, source, Instant.now().toString())));
        } catch (FileAlreadyExistsException madeMeanwhile) {
            // Another run was faster, and the leases decide who does what.
        }
        return open(storage);
    }

    /**
     * Comes before a writer's first change, so that earlier releases refuse the workspace from then on. All that they
     * have stored stays as it is.
     */
    void upgrade() throws IOException {
        if (marker.format() < FORMAT && open(storage).marker.format() < FORMAT) {
            storage.replace(MARKER, Json.pretty(new Marker(FORMAT, marker.source(), marker.created())));
        }
    }

    /** Whether a file that is called {@link #MARKER} is one, of whichever release. */
    public static boolean isMarker(Storage storage, String path) throws IOException {
        try (InputStream in = storage.read(path, 0, LONGEST_MARKER)) {
            Marker found = Json.parse(new String(in.readAllBytes(), UTF_8), Marker.class);
            return found != null && found.format() > 0 && found.source() != null && found.created() != null;
        } catch (JsonProcessingException | NoSuchFileException e) {
            return false;
        }
    }

    /** Throws if a later release has added to the catalog. */
    void refuseLaterCatalog() throws IOException {
        new Catalog(storage, CATALOG).journal().refuseLaterVersion();
    }

    public Storage storage() {
        return storage;
    }

    public String source() {
        return marker.source();
    }

    /** Reads the catalog as it is now. */
    public Catalog catalog() throws IOException {
        Catalog catalog = new Catalog(storage, CATALOG);
        catalog.refresh();
        return catalog;
    }

    /** Takes the right to add inputs. Empty if a live ingest has it. */
    public Optional<Lease> leaseInputs(Consumer<String> notes) throws IOException {
        refuseLaterCatalog();
        return Lease.acquire(storage, LEASE, Lease.EXPIRY, notes);
    }

    /** Whether some process seems to be adding inputs. */
    public boolean isIngesting() throws IOException {
        return Lease.look(storage, LEASE)
                .filter(seen -> seen.holder().seemsAlive())
                .isPresent();
    }

    /** Asks the process that is adding inputs, if any, to stop. */
    public void requestIngestStop() throws IOException {
        Optional<Lease.Seen> ingest = Lease.look(storage, LEASE);
        if (ingest.isPresent()) {
            Lease.requestStop(storage, LEASE, ingest.get().epoch());
        }
    }

    /** Reads the catalog in order to append to it. If {@code verify} found it damaged, it ends before the damage. */
    public Catalog catalogForWriting(Lease lease) throws IOException {
        return catalogForWriting(lease, new Catalog(storage, CATALOG));
    }

    /** The same, going on from an earlier reading. There must have been no {@link #cuts cut} since that. */
    public Catalog catalogForWriting(Lease lease, Catalog begun) throws IOException {
        upgrade();
        Damage damage = damage();
        Catalog catalog = damage.journal() ? new Catalog(storage, CATALOG) : begun;
        catalog.journal().claim(lease, damage.journal() ? Journal.Mend.TRUNCATE : Journal.Mend.REFUSE);
        if (damage.journal() || catalog.journal().droppedTornSegment()) {
            List<Integer> cuts = new ArrayList<>(cuts());
            cuts.add(catalog.size());
            storage.replace(CUTS, Json.pretty(cuts));
            report(new Damage(damage.packs(), false, false));
        }
        return catalog;
    }

    /**
     * For each time that damage cost the catalog its end, the size that was left. Later numbers were given out anew.
     */
    public List<Integer> cuts() throws IOException {
        return Json.read(storage, CUTS, Integer[].class).map(List::of).orElse(List.of());
    }

    /** Checks every segment of the catalog, the last one too. */
    public Catalog checkedCatalog() throws IOException {
        Catalog catalog = catalog();
        catalog.journal().requireWhole();
        return catalog;
    }

    /** The damage to the inputs that is still to be mended. */
    public Damage damage() throws IOException {
        return Damage.read(storage, DAMAGE);
    }

    /** Records the damage to the inputs; {@link Damage#NONE} says that it is mended. */
    public void report(Damage damage) throws IOException {
        damage.write(storage, DAMAGE);
    }

    public JobFolder job(String name) {
        return new JobFolder(this, name);
    }

    public List<String> jobNames() throws IOException {
        return storage.children(JobFolder.JOBS).stream()
                .filter(item -> item.kind() == Storage.Kind.FOLDER)
                .map(item -> item.path().substring(JobFolder.JOBS.length() + 1))
                .filter(JobFolder::isName)
                .toList();
    }
}
