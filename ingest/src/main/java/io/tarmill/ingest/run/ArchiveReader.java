package io.tarmill.ingest.run;

import io.tarmill.ingest.compare.StoredFiles;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.share.Scans;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what is left of archives, and keeps their marks. */
final class ArchiveReader {
    private final IngestContext context;
    private final Supplier<KnownParts> known;
    private final MemberIntake intake;
    private final Scans scans;
    private final Map<String, ReadPosition> marks;

    /** The keys of the parts of which the stored inputs have been withdrawn. */
    private final LongTable withdrawn = new LongTable();

    /** {@code known} is asked only when inputs have to be withdrawn. */
    public ArchiveReader(IngestContext context, Supplier<KnownParts> known, MemberIntake intake, Scans scans) {
        this.scans = scans;
        this.context = context;
        this.known = known;
        this.intake = intake;
        marks = new ConcurrentHashMap<>(context.history().marks(context.stored().scope()));
    }

    /** Whether a copy that was damaged is the latest of some archive. */
    public boolean holdsDamage() {
        return marks.values().stream().anyMatch(ReadPosition::damaged);
    }

    /** Damage is thrown as a {@link SourceFailure} that says where it is. */
    public void read(Part part, ArchiveStep step) throws IOException {
        SourceReading reading = context.reading();
        Function<String, MemberName> names =
                reading.names(part, step.archive(), context.stored().scope());
        String shown = part.file().shown();
        switch (step.finding()) {
            case MENDS -> withdraw(part.key(), "the damaged copy of " + shown + " gave other files than this one");
            case DIFFERS -> withdraw(part.key(), shown + " has changed since its files were stored");
            case AGAIN -> withdraw(part.key(), "");
            case AGREES, UNTOUCHED -> {}
        }
        ReadPosition before = marks.get(part.key());
        if (step.finding() == ArchiveStep.Finding.AGREES
                && before != null
                && !before.within().isEmpty()) {
            // The copies were compared only up to that member.
            move(intake.withdrawUnfinished(before.within()), step.from());
        }
        if (step.from().done()) {
            move(List.of(), step.from());
            return;
        }
        intake.beginFile(part.file(), step.archive()::whyNotInPlace);
        Members own = step.open() != null ? step.open() : step.archive().open(step.from());
        try (Members members = scans.share(part, step.archive(), own)) {
            walk(
                    part,
                    members,
                    step.from(),
                    names,
                    step.salvage() || context.options().salvage());
        }
    }

    /** Takes in a new archive that another machine has scanned whole. */
    void read(Part part, Members scanned) throws IOException {
        walk(
                part,
                scanned,
                scanned.mark(),
                context.reading().memberNames(part, context.stored().scope()),
                false);
    }

    private void walk(
            Part part, Members members, ReadPosition from, Function<String, MemberName> names, boolean salvage)
            throws IOException {
        MarkedWalk walk = new MarkedWalk(members, from, context.reading(), intake, names);
        try {
            walk.toEnd(salvage);
        } catch (SourceDamage damage) {
            move(List.of(), walk.mark());
            String after = members.reach.members() == 0 ? "" : " (after " + members.reach.last() + ")";
            throw new SourceFailure(
                    SourceFailure.Reason.DAMAGED, part.file().shown() + " " + damage.getMessage() + after);
        } finally {
            marks.put(part.key(), walk.mark());
        }
    }

    /** How far an archive has been read by now, if at all. */
    @Nullable
    ReadPosition mark(String key) {
        ReadPosition mark = marks.get(key);
        return mark == null || mark.atStart() ? null : mark;
    }

    /** The keys of the parts that are archives now. */
    Set<String> keys() {
        return marks.keySet().stream().filter(key -> mark(key) != null).collect(Collectors.toSet());
    }

    /** For a part that has become a plain file since it was compared. */
    void withdrawIfArchive(String key) throws IOException {
        if (mark(key) != null) {
            withdraw(key, "");
        }
    }

    /** Withdraws the inputs that a stored part had at the start, and forgets it. */
    void forget(int part) throws IOException {
        StoredFiles files = known.get().files();
        long key = files.keys()[part];
        if (withdrawn.put(key, 1) != 0) {
            return;
        }
        List<IngestItem> items = new ArrayList<>();
        known.get().numbers(part).forEach(number -> items.add(new IngestItem.Withdrawn(number)));
        ReadPosition mark = known.get().mark(part);
        // One batch, so that the old mark cannot outlive the inputs that it stands for.
        if (mark == null) {
            items.add(new IngestItem.FileSeen(key, 0, 0));
            intake.send(items, null);
        } else {
            move(items, ReadPosition.start(new ReadPosition.Copy(mark.copy().archive(), "", -1)));
        }
    }

    private void withdraw(String key, String why) throws IOException {
        if (!why.isEmpty()) {
            context.notes().accept(why + "; they are dropped, and it is read from the start");
        }
        int part = known.get().indexOf(Hashes.of(key));
        if (part >= 0) {
            forget(part);
        }
    }

    void move(List<IngestItem> items, ReadPosition mark) throws IOException {
        marks.put(mark.copy().archive(), mark);
        intake.send(items, mark);
    }
}
