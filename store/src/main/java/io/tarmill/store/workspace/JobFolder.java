package io.tarmill.store.workspace;

import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Software;
import io.tarmill.store.job.VersionRecord;
import io.tarmill.store.journal.Journal;
import io.tarmill.store.journal.Lease;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The files of one job in a workspace, whether or not it exists yet. */
public final class JobFolder {
    static final String JOBS = "jobs";

    /** While it is there, the job counts as absent, whatever is left of it. */
    private static final String DROPPED = "dropped";

    private final Workspace workspace;
    private final Storage storage;
    private final String name;

    JobFolder(Workspace workspace, String name) {
        this.workspace = workspace;
        this.storage = workspace.storage();
        this.name = checkName(name);
    }

    public static String checkName(String name) {
        if (!isName(name)) {
            throw TarmillException.usage("'" + name + "' cannot name a job. Use up to 100 ASCII letters, digits,"
                    + " dots, dashes and underscores, beginning with a letter or digit.");
        }
        return name;
    }

    static boolean isName(String name) {
        return name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,99}");
    }

    public Workspace workspace() {
        return workspace;
    }

    public Storage storage() {
        return storage;
    }

    public String name() {
        return name;
    }

    /** The workspace path of a file of this job, such as {@code summary.json}. */
    public String path(String file) {
        return JOBS + "/" + name + "/" + file;
    }

    /** The folder of the result packs. */
    public String results() {
        return path("results");
    }

    /** The folder of the checkpoints. */
    public String checkpoints() {
        return path("checkpoints");
    }

    /** Where the shipped files of one version of the program are kept. */
    public String shipment(String version) {
        return path("programs/" + Software.baseOf(version));
    }

    /** There is none for a version that only format 2 has known. */
    public Optional<VersionRecord> version(String version) throws IOException {
        return Json.read(storage, path("versions/" + version + ".json"), VersionRecord.class);
    }

    public void save(String version, VersionRecord record) throws IOException {
        storage.replace(path("versions/" + version + ".json"), Json.pretty(record));
    }

    public Optional<JobSpec> spec() throws IOException {
        return isDropped() ? Optional.empty() : Json.read(storage, path("job.json"), JobSpec.class);
    }

    public void save(JobSpec spec) throws IOException {

        storage.replace(path("job.json"), Json.pretty(spec));
    }

    /** Reads the job as it is now. */
    public Job read() throws IOException {
        Future<Catalog> meanwhile = Threads.start("catalog", workspace::catalog);
        Ledger ledger = ledger();
        Catalog catalog = Threads.result(meanwhile);
        // Last, so that it has every input that the ledger mentions.
        catalog.refresh();
        return over(catalog, ledger);
    }

    /** For the holder of the lease, whose threads may each have a part of the stored spec to change. */
    public synchronized void change(UnaryOperator<JobSpec> change) throws IOException {
        save(change.apply(spec().orElseThrow(() -> new NoSuchFileException(storage.describe(path("job.json"))))));
    }

    /** The job with the units that its stored spec makes of a catalog. */
    public Job over(Catalog catalog, Ledger ledger) throws IOException {
        return new Job(
                this,
                catalog,
                spec().map(spec -> spec.unitsOf(catalog)).orElseGet(() -> Units.of(catalog, null)),
                ledger);
    }

    /** Whether the program was ever run. The ledger and the packs then know units by their numbers. */
    public boolean hasAttempts() throws IOException {
        return !storage.list(results()).isEmpty()
                || ledger().entries().findAny().isPresent();
    }

    /** The ledger before any of it is read. */
    public Ledger emptyLedger() {
        return new Ledger(storage, path("ledger"));
    }

    public Ledger ledger() throws IOException {
        Ledger ledger = emptyLedger();
        if (!isDropped()) {
            ledger.refresh();
        }
        return ledger;
    }

    /** Checks every segment of the ledger, the last one too. */
    public Ledger checkedLedger() throws IOException {
        Ledger ledger = ledger();
        ledger.journal().requireWhole();
        return ledger;
    }

    /** Takes the right to write the job, or says who has it. */
    public Lease lease(Consumer<String> notes) throws IOException {
        workspace.refuseLaterCatalog();
        if (!isDropped()) {
            emptyLedger().journal().refuseLaterVersion();
        }
        Optional<Lease> lease = Lease.acquire(storage, path("lease"), Lease.EXPIRY, notes);
        if (lease.isEmpty()) {
            String who = run().map(seen -> " (process " + seen.holder().pid() + " on "
                            + seen.holder().host() + ")")
                    .orElse("");
            throw TarmillException.storage("another run" + who + " holds job " + name + " in " + storage.describe("")
                    + ". Wait for it, end it with `tarmill stop`, or help it with `tarmill worker`.");
        }
        try {
            if (isDropped()) {
                deleteContents();
            }
        } catch (IOException e) {
            lease.get().close();
            throw e;
        }
        return lease.get();
    }

    /** The bytes of all its files. */
    public long size() throws IOException {
        return storage.walk(JOBS + "/" + name).stream()
                .mapToLong(Storage.Item::size)
                .sum();
    }

    /** Deletes the job, or says who holds it. If this is cut short, the next holder of the lease finishes it. */
    public void drop(Consumer<String> notes) throws IOException {
        boolean leftNothing =
                lastRun().map(last -> last.holder().leftNothingRunning()).orElse(true);
        try (Lease lease = lease(notes)) {
            workspace.upgrade();
            storage.replace(path(DROPPED), new byte[0]);
            deleteContents();
            // Otherwise a new job of this name must go on counting epochs, to tell its own packs and segments from
            // theirs.
            if (leftNothing) {
                lease.erase();
            }
        }
        deleteEmptyFolders(JOBS + "/" + name);
    }

    boolean isDropped() throws IOException {
        return storage.stat(path(DROPPED)).isPresent();
    }

    private void deleteContents() throws IOException {
        for (Storage.Item item : storage.walk(JOBS + "/" + name)) {
            if (!item.path().startsWith(path("lease/")) && !item.path().equals(path(DROPPED))) {
                storage.delete(item.path());
            }
        }
        storage.delete(path(DROPPED));
    }

    private void deleteEmptyFolders(String folder) throws IOException {
        for (Storage.Item item : storage.children(folder)) {
            if (item.kind() == Storage.Kind.FOLDER) {
                deleteEmptyFolders(item.path());
            }
        }
        if (storage.children(folder).isEmpty()) {
            storage.delete(folder);
        }
    }

    /** The run that seems to hold the job now. */
    public Optional<Lease.Seen> run() throws IOException {
        return lastRun().filter(seen -> seen.holder().seemsAlive());
    }

    /** The latest run, alive or not. */
    public Optional<Lease.Seen> lastRun() throws IOException {
        return Lease.look(storage, path("lease"));
    }

    /** See {@link Lease#request}. */
    public void request(Lease.Seen run, Lease.Request request, long value) throws IOException {
        Lease.request(storage, path("lease"), run.epoch(), request, value);
    }

    public void requestStop(Lease.Seen run) throws IOException {
        Lease.requestStop(storage, path("lease"), run.epoch());
    }

    /** Reads the ledger in order to append to it, leaving out what {@code verify} found damaged in it. */
    public Ledger ledgerForWriting(Lease lease) throws IOException {
        workspace.upgrade();
        Ledger ledger = emptyLedger();
        ledger.claim(lease, damage().journal() ? Journal.Mend.SKIP : Journal.Mend.REFUSE);
        return ledger;
    }

    public Damage damage() throws IOException {
        return Damage.read(storage, path("damage.json"));
    }

    public void report(Damage damage) throws IOException {
        damage.write(storage, path("damage.json"));
    }
}
