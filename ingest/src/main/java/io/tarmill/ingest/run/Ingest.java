package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.history.Holdings;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.share.ScanPool;
import io.tarmill.ingest.share.Scans;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.MemberLoader;
import io.tarmill.ingest.write.NameIndex;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.WebAddress;
import io.tarmill.source.listing.MemberFilter;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceFinder;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Workspace;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one source into a workspace: {@link #open}, {@link #check}, then {@link #run} once. Every failure is a {@link
 * TarmillException}.
 */
public final class Ingest implements AutoCloseable {
    private final SourceFinder finder;
    private final SourceReading reading;
    /** The source, if it is one archive. */
    private final @Nullable Archive archive;

    private final AtomicBoolean stopped;
    private final ReadProgress progress;
    private final int maxInputs;
    private volatile @Nullable IngestPlan plan;
    private volatile @Nullable ScanPool pool;
    /** What the plan was made of. */
    private volatile @Nullable Holdings planned;

    /**
     * How far the source has been read.
     *
     * @param total its length in bytes, or an estimate of that, or -1
     */
    public record Progress(long read, long total) {}

    /**
     * What an ingest is going to do to the inputs that a catalog has.
     *
     * @param catalog the one that was compared
     * @param leaving the inputs that are sure to count no more
     * @param renamed those among them whose bytes will count under another name
     */
    public record Outlook(Catalog catalog, boolean anyChange, BitSet leaving, BitSet renamed) {}

    private Ingest(SourceFinder finder, SourceReading reading, AtomicBoolean stopped, int maxInputs)
            throws IOException {
        this.finder = finder;
        this.reading = reading;
        this.stopped = stopped;
        this.maxInputs = maxInputs;
        Source source = reading.source();
        progress = new ReadProgress(source);
        archive = source.kind().grows() ? null : reading.onlyArchive();
        if (reading.options().inPlace()) {
            requireInPlace(source);
        }
        if (archive != null) {
            progress.begin(archive.file(), archive.file().file().version().size());
        } else if (source.kind() == Source.Kind.TABLE) {
            // A slip in a table is refused here, where it costs none of the rows that are stored.
            long[] rows = {0};
            reading.readTable(row -> rows[0]++);
            if (rows[0] == 0) {
                throw EmptySource.refusal(reading, Map.of());
            }
        } else if (reading.options().cutting() instanceof Cutting.Split split) {
            for (String name : SplitGroups.largerThan(split.count() > 0 ? 0 : split.size(), reading)
                    .toList()) {
                try {
                    split.requireRecords(name);
                } catch (Cutting.Uncuttable e) {
                    throw TarmillException.usage(name + " " + e.getMessage() + ".");
                }
            }
        }
    }

    /**
     * Looks at a source, and refuses what is none. Nothing is changed.
     *
     * @param source a path, an address, a pattern, or {@code -} for stdin
     */
    public static Ingest open(String source, SourceOptions sourceOptions, ReadingOptions options) {
        return open(source, sourceOptions, options, System.in, NameIndex.MAX_INPUTS);
    }

    static Ingest open(
            String given, SourceOptions sourceOptions, ReadingOptions options, InputStream stdin, int maxInputs) {
        MemberFilter filter = new MemberFilter(options);
        CodecPool codecs = new CodecPool(options.threads());
        SourceFinder finder = new SourceFinder(sourceOptions, stdin, options, new Workspaces());
        AtomicBoolean stopped = new AtomicBoolean();
        try {
            ArchiveFormats formats = new ArchiveFormats(options, codecs, stopped::get);
            Source source = sourceOptions.from().isEmpty()
                    ? finder.find(given)
                    : JobOutputs.source(given, Storage.at(given, sourceOptions.conf()), sourceOptions.from());
            SourceReading reading =
                    new SourceReading(source, sourceOptions, options, filter, codecs, formats, stopped::get);
            return new Ingest(finder, reading, stopped, maxInputs);
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(codecs, finder);
            if (e instanceof SourceFailure failure) {
                throw failure.reason == SourceFailure.Reason.MISSING
                        ? TarmillException.usage(failure.getMessage() + ". Check the address of the source.")
                        : TarmillException.storage(failure.getMessage() + ".", e);
            }
            throw ExceptionText.explained(e);
        }
    }

    /** A source as it may be shown and stored: without passwords and queries. */
    public static String shown(String source) {
        return WebAddress.withoutSecrets(source);
    }

    /** What {@link #check} needs of a workspace. Nothing if its catalog has to be mended first. */
    public static Optional<Holdings> holdingsOf(Workspace workspace, ReadingOptions options) throws IOException {
        return workspace.damage().journal()
                ? Optional.empty()
                : Optional.of(holdings(workspace, workspace::catalog, options).prepare());
    }

    /**
     * Compares the source with what a workspace holds, and refuses where the user has to decide. Nothing is changed.
     * What has been moved, touched or piped is read as far as it is stored, which takes time; {@link #progress} and
     * {@link #stop} work meanwhile. Nothing is returned after a stop.
     */
    public Optional<Outlook> check(Workspace workspace, Holdings held) {
        try {
            Catalog catalog = held.catalog();
            identify(choice(held), workspace.damage());
            SourceChanges changes = plan == null ? null : plan.changes();
            if (changes != null
                    && !(changes.keepsGone() && !changes.goneInputs().isEmpty())) {
                requireInputs();
            }
            return Optional.ofNullable(plan)
                    .map(made -> new Outlook(
                            catalog,
                            made.anyChange(),
                            made.leavingInputs(catalog),
                            made.changes() == null
                                    ? new BitSet()
                                    : made.changes().renamedInputs()));
        } catch (CancellationException e) {
            stop();
            return Optional.empty();
        } catch (IOException | UncheckedIOException e) {
            throw ExceptionText.explained(e);
        }
    }

    /**
     * Stores what the workspace lacks, and what {@code verify} found damaged. It returns when that is done or after
     * {@link #stop}; the catalog's state says which. Whatever was read before a failure is committed.
     *
     * @param catalog from {@link #catalogForWriting}; other threads may read it meanwhile
     * @param notes takes lines for the user
     */
    public void run(Workspace workspace, Catalog catalog, Lease lease, Consumer<String> notes) {
        try {
            if (!stopped.get()) {
                Holdings before = planned;
                SourceChoice planner = choice(
                        before != null && before.isAllOf(catalog)
                                ? before
                                : holdings(workspace, () -> catalog, reading.options()));
                StoredSource stored = identify(planner, workspace.damage());
                PackNames packNames = new PackNames(Workspace.INPUTS, lease.epoch());
                run(
                        planner,
                        new IngestContext(
                                reading,
                                stored,
                                planner.held().history(),
                                workspace,
                                catalog,
                                lease,
                                packNames,
                                notes));
            }
        } catch (CancellationException e) {
            stop();
        } catch (IOException | UncheckedIOException e) {
            throw ExceptionText.explained(e);
        } finally {
            close();
        }
    }

    /** The catalog that {@link #run} is to be given. */
    public Catalog catalogForWriting(Workspace workspace, Lease lease) throws IOException {
        Holdings compared = planned;
        return compared == null ? workspace.catalogForWriting(lease) : compared.catalogForWriting(lease);
    }

    /** Lets other machines read ahead, where the source allows it. Call it before {@link #run}. */
    public void shareWith(ScanPool machines) {
        pool = machines;
    }

    /** Whether {@link #run} can follow another process's ingest. A pipe that {@link #check} has compared cannot. */
    public boolean canGoSecond() {
        return !reading.source().isPipe() || reading.has(SourceOptions.Switch.ADD);
    }

    public ReadingOptions options() {
        return reading.options();
    }

    /** Refuses a source whose listing shows that it gives no input. {@link #check} does so itself. */
    public void requireInputs() {
        EmptySource.requireAny(reading);
    }

    /** Refuses a copy that plainly will not fit. Call it after {@link #check}, if there is a workspace to check. */
    public void requireRoom(Storage workspace) throws IOException {
        RoomCheck.require(reading, archive, plan, workspace);
    }

    /** The servers that this source's {@code --header} is meant for. */
    public Set<String> headerServers() {
        return reading.headerServers();
    }

    /** Refuses what the listing shows of groups whose parts would be out of step. */
    public void requireInStep(Grouping grouping) {
        if (reading.options().cutting() instanceof Cutting.Split split) {
            SplitGroups.requireInStep(reading, split, grouping);
        }
    }

    public boolean splitsBySize() {
        return reading.options().cutting() instanceof Cutting.Split split && split.count() == 0;
    }

    /** Whether the inputs are the rows of tables. */
    public boolean givesRows() {
        return reading.options().cutting() instanceof Cutting.Rows
                || reading.source().isSheet();
    }

    /** Makes {@link #run} commit what it has and return soon. Any thread may call it. */
    public void stop() {
        stopped.set(true);
    }

    /** Any thread may call it. */
    public Progress progress() {
        return new Progress(progress.read(), reading.source().isPipe() ? -1 : progress.total());
    }

    /** Frees the threads and files of an ingest that is not going to run. {@link #run} does so itself. */
    @Override
    public void close() {
        IOUtils.closeQuietly(plan, archive == null ? null : archive.file(), finder, reading.codecs());
    }

    /** Among other files, one that cannot stay in place is copied. */
    private void requireInPlace(Source source) throws IOException {
        String why = "";
        if (archive != null) {
            why = archive.whyNotInPlace();
        } else if (source.kind() == Source.Kind.JOB || source.kind() == Source.Kind.TABLE) {
            why = source.kind() == Source.Kind.JOB
                    ? "outputs are stored inside their job's workspace"
                    : "its rows are made into JSON";
        } else if (source.parts().size() == 1 && source.kind().opensArchives()) {
            why = whyNotInPlace(source.onlyPart());
        }
        if (!why.isEmpty()) {
            throw TarmillException.usage(
                    "--no-copy cannot read " + source.given() + " in place: " + why + ". Leave out --no-copy.");
        }
    }

    private String whyNotInPlace(Part part) throws IOException {
        try (PartFetcher.Fetched fetched = new PartFetcher(reading, "").fetch(part, false, () -> true)) {
            return fetched.archive() != null
                    ? fetched.archive().whyNotInPlace()
                    : part.file().whyNotInPlace();
        } catch (SourceFailure leftToTheReader) {
            return "";
        }
    }

    private void run(SourceChoice planner, IngestContext context) throws IOException {
        if (!reading.source().caveat().isEmpty()) {
            context.notes()
                    .accept("warning: " + reading.source().caveat()
                            + (reading.source().kind() == Source.Kind.JOB ? ". Only its done files give inputs" : ""));
        }
        Damage damage = context.workspace().damage();
        Supplier<KnownParts> known = () -> planner.held().parts(context.stored());
        PackRepair repair = new PackRepair(context, known, archive, damage);
        Members begun = null;
        if (!damage.packs().isEmpty()) {
            deleteStrays(context, context.lease().epoch() - 1);
            begun = repair.mend();
            if (archive != null) {
                repair.finish();
            }
        }
        IngestPlan made = plan(planner, begun);
        ArchiveStep step = made.step();
        if (step != null
                && step.hasNothingToDo()
                && context.catalog().state().complete()
                && context.history().sources().contains(context.stored())) {
            progress.pass(-1);
            return;
        }

        deleteStrays(context, context.lease().epoch() - 1);
        // A lost input of a source that grows needs no mending once its file has changed, or has been pruned.
        Scans scans = new Scans(context, pool);
        try (Closeable afterwards = archive == null && !damage.packs().isEmpty() ? repair::finish : null) {
            new IngestRun(context, made, once(known), progress, maxInputs, scans).run();
        }
        if (scans.hasOrdered()) {
            context.lease().check();
            deleteStrays(context, context.lease().epoch());
        }
    }

    private static <T> Supplier<T> once(Supplier<T> maker) {
        List<T> made = new ArrayList<>();
        return () -> {
            if (made.isEmpty()) {
                made.add(maker.get());
            }
            return made.get(0);
        };
    }

    private static Holdings holdings(Workspace workspace, IOSupplier<Catalog> catalog, ReadingOptions options)
            throws IOException {
        return new Holdings(workspace, catalog, input -> MemberLoader.fits(input, options));
    }

    private SourceChoice choice(Holdings held) {
        Source source = reading.source();
        String work = MemberName.shown(held.storage().describe(""));
        if ((source.kind() == Source.Kind.FOLDER || source.kind() == Source.Kind.PATTERN)
                && source.address().startsWith(work + "/")) {
            throw TarmillException.usage(source.given() + " is inside the workspace, which is never part of a source."
                    + " Move it out, or name another workspace.");
        }
        if (source.kind() == Source.Kind.JOB && source.address().startsWith(work + "#")) {
            throw TarmillException.usage("a workspace cannot take its own outputs as inputs. Name a new one for them.");
        }
        return new SourceChoice(reading, archive, held);
    }

    /** A pipe that must first give the damaged inputs is compared after that. */
    private StoredSource identify(SourceChoice planner, Damage damage) throws IOException {
        return reading.source().isPipe() && !damage.packs().isEmpty()
                ? planner.presumed()
                : plan(planner, null).stored();
    }

    /** The plan from {@link #check} holds, unless another run has added to the workspace since. */
    private IngestPlan plan(SourceChoice planner, @Nullable Members begun) throws IOException {
        IngestPlan made = plan;
        if (made != null && planner.held().equals(planned)) {
            return made;
        }
        if (made != null
                && reading.source().isPipe()
                && !requireNonNull(made.step()).from().atStart()) {
            throw TarmillException.storage(
                    "another run added to " + planner.held().storage().describe("") + " while "
                            + reading.source().given() + " was being compared with it. Run the same command again.");
        }
        IOUtils.close(made);
        made = planner.plan(begun);
        plan = made;
        planned = planner.held();
        return made;
    }

    /** Deletes the packs that were named up to that epoch and did not get into the catalog. */
    private static void deleteStrays(IngestContext context, long lastEpoch) throws IOException {
        Storage storage = context.workspace().storage();
        Set<String> known = context.catalog().packs();
        for (Storage.Item item : storage.list(Workspace.INPUTS)) {
            long epoch = PackNames.epochOf(item.path()).orElse(Long.MAX_VALUE);
            if (epoch <= lastEpoch && !known.contains(item.path())) {
                storage.delete(item.path());
            }
        }
        storage.sweep(Workspace.INPUTS);
    }
}
