package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.compare.Changes;
import io.tarmill.ingest.share.Transcript;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.ingest.write.MemberNotes;
import io.tarmill.ingest.write.StoredBytes;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Span;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Reads the parts that are no archives. Unless it is cut, each becomes one input. */
record PlainFileReader(IngestContext context, SourceChanges changes, MemberIntake intake, ArchiveReader archives) {
    void read(int index, Part part, PartFetcher.Fetched fetched) throws IOException {
        if (!part.file().problem().isEmpty() && changes.parts.files().fileNames()[index] != 0) {
            giveUp(index, part, part.file().problem());
            return;
        } else if (!fetched.wanted()) {
            skip(index, part);
            return;
        }
        Members.Visitor<IngestItem> visitor = visitor(part);
        intake.beginFile(part.file(), part.file()::whyNotInPlace);
        boolean stays =
                context.options().inPlace() && part.file().whyNotInPlace().isEmpty();
        if (cuts()) {
            // Until all its pieces are stored, it is neither the old version nor the new.
            long key = Hashes.of(part.key());
            intake.send(
                    List.of(
                            new IngestItem.FileSeen(key, SourceFile.NO_STAMP, 0),
                            new IngestItem.FileNamed(key, changes.parts.files().fileNames()[index])),
                    null);
        }
        try (SingleFile.Walk walk = new SingleFile(fetched.file(), part.name()).open(ReadPosition.UNMARKED)) {
            if (stays && !cuts()) {
                Span whole = new Span.Whole(fetched.file().size(), PartFetcher.isLeftUnopened(context.reading(), part));
                List<IngestItem> items =
                        visitor.visit(requireNonNull(walk.next()).at(whole));
                send(index, part, items, part.file().hashedStamp(), FileProbe.unreadContent(part.file()));
            } else {
                List<IngestItem> items = walk.step(visitor, IngestItem.Note::of, false);
                send(index, part, items, part.file().hashedStamp(), walk.content());
            }
        }
    }

    /** Enters a file that a sample leaves out, by its name alone. */
    void leaveUnfetched(int index, Part part) throws IOException {
        MemberName name = context.reading().name(part, context.stored().scope());
        send(index, part, intake.unfetched(name, changes.parts.size(index)), SourceFile.NO_STAMP, 0);
    }

    /** Takes in a new file that another machine has stored. */
    void read(int index, Part part, Members scanned, Transcript.Plain plain) throws IOException {
        send(index, part, scanned.step(visitor(part), IngestItem.Note::of, false), plain.stamp(), plain.content());
    }

    /** Gives a file the bytes that it left under its former name or key, and says whether those would do. */
    boolean carryOver(int index, Part part) throws IOException {
        int stored = changes.changes.storedAs(index);
        Input before = changes.known.inputs(stored).findFirst().orElse(null);
        if (before == null
                || before.extent() == null
                || cuts()
                || changes.known.mark(stored) != null
                || !before.problem().isEmpty()) {
            return false;
        }
        // The suffix decides how the bytes are decoded, and whether they are opened.
        SourceReading reading = context.reading();
        if (reading.name(part, "").compression()
                        != reading.filter().name("", "", before.member()).compression()
                || (reading.mayOpen(part) && ArchiveFormats.isCalledLikeOne(part.name()))) {
            return false;
        }
        StoredBytes bytes = new StoredBytes(before.extent(), false, "");
        Member member = new Member(
                part.name(),
                Member.Kind.FILE,
                before.size(),
                "",
                InputStream.nullInputStream(),
                null,
                bytes,
                part.file().attributes(),
                null);
        IngestItem.FileSeen seen = changes.probe.seen(index, stored);
        send(index, part, visitor(part).visit(member), seen.stamp(), seen.content());
        return true;
    }

    /** Makes it a bad input, which the next run reads again. */
    void giveUp(int index, Part part, String why) throws IOException {
        send(index, part, visitor(part).visit(Member.unreadable(part.name(), why)), SourceFile.NO_STAMP, 0);
    }

    /** It is counted when it is first seen. */
    private void skip(int index, Part part) throws IOException {
        Member member = Member.without(part.name(), part.special() ? Member.Kind.SPECIAL : Member.Kind.FILE);
        int stored = changes.known.indexOf(Hashes.of(part.key()));
        boolean counted = stored >= 0 || changes.known.readByFirstRelease();
        List<IngestItem> items = visitor(part).visit(member).stream()
                .filter(item -> !(counted && item instanceof IngestItem.Note))
                .toList();
        boolean looked = part.file().isListed() || context.reading().mayOpen(part);
        long stamp = looked ? part.file().hashedStamp() : SourceFile.NO_STAMP;
        if (!items.isEmpty() || stored < 0 || stamp != changes.known.files().stamps()[stored]) {
            send(index, part, items, stamp, 0);
        }
    }

    private Members.Visitor<IngestItem> visitor(Part part) throws IOException {
        MemberName name = context.reading().name(part, context.stored().scope());
        archives.withdrawIfArchive(part.key());
        return intake.visitor(path -> name, items -> intake.send(items, null));
    }

    private boolean cuts() {
        return context.options().cutting() != null;
    }

    private void send(int index, Part part, List<IngestItem> made, long stamp, long content) throws IOException {
        List<IngestItem> items = new ArrayList<>(made);
        items.removeIf(item -> item instanceof IngestItem.Note note && note.kind() == MemberNotes.Kind.DUPLICATE);
        int stored = changes.changes.storedAs(index);
        if (changes.changes.kind(index) == Changes.Kind.CHANGED
                && changes.known.files().valued().get(stored)
                && context.reading().source().kind() != Source.Kind.TABLE
                && part.file().attributes().sheetRow() == null) {
            items.add(new IngestItem.Note(MemberNotes.Kind.CHANGED, MemberName.display(part.key())));
        } else if (part.nth() > 1) {
            String name = context.reading().name(part, context.stored().scope()).name();
            items.add(new IngestItem.Note(MemberNotes.Kind.RENAMED, MemberName.shown(part.name()) + " as " + name));
        }
        items.add(new IngestItem.FileSeen(Hashes.of(part.key()), stamp, content));
        intake.send(items, null);
    }
}
