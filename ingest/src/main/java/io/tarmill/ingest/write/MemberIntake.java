package io.tarmill.ingest.write;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.listing.MemberFilter;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.StampedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Decides what each member becomes: an input, a link to one, or only a note. */
public final class MemberIntake {
    private final IngestContext context;
    private final SourceReading reading;
    private final MemberFilter filter;
    private final Catalog catalog;
    private final int storedBefore;
    private final int maxInputs;
    private final MemberLoader loader;
    private final OrderedBatchQueue queue;
    private @Nullable NameIndex names;
    private @Nullable InnerArchiveInputs innerInputs;
    private @Nullable PieceIntake pieces;
    private @Nullable InPlaceIntake inPlace;

    /** The file that the members come from, if they are to stay in it. */
    private @Nullable StampedFile home;

    private String shown = "";
    private String whyCopied = "";
    private final Set<String> told = new HashSet<>();

    public MemberIntake(IngestContext context, int maxInputs, OrderedBatchQueue queue) {
        this.context = context;
        reading = context.reading();
        filter = reading.filter();
        catalog = context.catalog();
        storedBefore = catalog.size();
        loader = context.loader();
        this.maxInputs = maxInputs;
        this.queue = queue;
    }

    /**
     * What it makes of a member must be sent, or dropped, before it gets the next.
     *
     * @param early has to send at once what comes of a member that is cut
     */
    public Members.Visitor<IngestItem> visitor(
            Function<String, MemberName> naming, IOConsumer<List<IngestItem>> early) {
        return member -> visit(naming, member, early);
    }

    /** Says which file the next members come from. It is asked why they cannot stay there only if they are to. */
    public void beginFile(SourceFile file, Supplier<String> whyNotInPlace) {
        if (reading.options().inPlace()) {
            shown = file.shown();
            whyCopied = whyNotInPlace.get();
            home = whyCopied.isEmpty() ? file.stamped() : null;
        }
    }

    /** For a file that a sample leaves out, and that is no archive. */
    public List<IngestItem> unfetched(MemberName name, long size) {
        InPlace place = InPlace.unfetched(name.compression() == null ? size : -1);
        return withNotes(name, new IngestItem.Left(names().propose(name), place));
    }

    /** Withdraws what was stored of a member that was not read to its end. */
    public List<IngestItem> withdrawUnfinished(String member) {
        List<IngestItem> items = pieces().withdraw(member);
        innerInputs().of(member).forEach(number -> items.add(new IngestItem.Withdrawn(number)));
        return items;
    }

    /** {@code mark} holds once the items are stored. */
    public void send(List<IngestItem> items, @Nullable ReadPosition mark) throws IOException {
        for (IngestItem item : items) {
            if (item instanceof IngestItem.Entry entry) {
                names().take(entry.draft());
            } else if (item instanceof IngestItem.Withdrawn withdrawn) {
                names().withdraw(withdrawn.number());
            }
        }
        queue.add(items, mark);
    }

    /** A run that finds nothing new never needs it. */
    private NameIndex names() {
        if (names == null) {
            names = new NameIndex(catalog, maxInputs);
        }
        return names;
    }

    private InnerArchiveInputs innerInputs() {
        if (innerInputs == null) {
            innerInputs = new InnerArchiveInputs(names());
        }
        return innerInputs;
    }

    private PieceIntake pieces() {
        if (pieces == null) {
            pieces = new PieceIntake(reading, catalog, storedBefore, this::load, names());
        }
        return pieces;
    }

    /** The entry of a member whose bytes are wanted, and perhaps a note. */
    private List<IngestItem> load(DraftInput draft, Member member, @Nullable Compression compression)
            throws IOException {
        if (!reading.options().inPlace()
                || member.stored() != null
                || member.attributes().sheetRow() != null
                || (member.size() == 0 && home == null)) {
            return List.of(loader.load(draft, member, compression));
        } else if (home != null && member.span() != null) {
            if (inPlace == null) {
                inPlace = new InPlaceIntake(context, storedBefore, loader, names());
            }
            return List.of(inPlace.leave(draft, member, compression, home));
        }
        String why = home == null
                ? whyCopied
                : "rows, sparse files, the members of inner archives and the pieces of gzip, xz or zstd have no"
                        + " place in it";
        if (told.add(why)) {
            context.notes().accept("--no-copy cannot hold for " + shown + ": " + why + ". Such files are copied");
        }
        return List.of(
                loader.load(draft, member, compression), new IngestItem.Note(MemberNotes.Kind.COPIED, draft.name()));
    }

    private List<IngestItem> visit(
            Function<String, MemberName> naming, Member member, IOConsumer<List<IngestItem>> early) throws IOException {
        MemberName name = naming.apply(member.path());
        Cutting cutting = reading.options().cutting();
        if (cutting == null || member.kind() == Member.Kind.PIECE || !filter.stores(name)) {
            return whole(naming, name, member);
        }
        if (member.kind() == Member.Kind.FILE) {
            if (cutting instanceof Cutting.Split split
                    && split.count() == 0
                    && name.compression() == null
                    && member.size() >= 0
                    && member.size() <= split.size()
                    && !pieces().hasInputs(name.member())) {
                return file(name, member);
            }
            return pieces().cut(name, member, early);
        }
        MemberName target = member.kind() == Member.Kind.HARD_LINK ? naming.apply(member.detail()) : null;
        if (pieces().hasInputs(name.member())
                && (target == null || !target.member().equals(name.member()))) {
            early.accept(pieces().withdraw(name.member()));
        }
        if (target == null || names().find(target) != null || !pieces().hasInputs(target.member())) {
            return whole(naming, name, member);
        }
        if (!target.member().equals(name.member())) {
            pieces().link(name, target, early);
        }
        return List.of(note(MemberNotes.Kind.HARD_LINK, name));
    }

    private List<IngestItem> whole(Function<String, MemberName> naming, MemberName name, Member member)
            throws IOException {
        if (member.kind() == Member.Kind.INNER_ARCHIVE || member.kind() == Member.Kind.DAMAGED_ARCHIVE) {
            return innerArchive(name, member.detail());
        }
        if (!filter.takes(name)) {
            return member.kind() == Member.Kind.FOLDER ? List.of() : List.of(note(MemberNotes.Kind.LEFT_OUT, name));
        }
        if (name.isMacCompanion() && member.kind() != Member.Kind.FOLDER) {
            return List.of(note(MemberNotes.Kind.COMPANION, name));
        }
        return switch (member.kind()) {
            case FILE, PIECE -> file(name, member);
            case HARD_LINK -> link(name, naming.apply(member.detail()), member.attributes());
            case FOLDER, INNER_ARCHIVE -> noFile(name, List.of());
            case SYMBOLIC_LINK -> noFile(name, List.of(note(MemberNotes.Kind.SYMBOLIC_LINK, name)));
            case SPECIAL -> noFile(name, List.of(note(MemberNotes.Kind.SPECIAL, name)));
            case CONTINUED ->
                unreadable(name, "it began in an earlier volume of the archive. Unpack the volumes with tar -M");
            case COMPANION -> List.of(note(MemberNotes.Kind.COMPANION, name));
            case UNREADABLE, DAMAGED_ARCHIVE -> unreadable(name, member.detail());
        };
    }

    /**
     * Whatever an archive of that path gave before is withdrawn. If it has a {@code problem}, it fails even where
     * --include does not match it, since its members might have matched.
     */
    private List<IngestItem> innerArchive(MemberName name, String problem) {
        List<IngestItem> items = new ArrayList<>();
        innerInputs().of(name.member()).forEach(number -> items.add(new IngestItem.Withdrawn(number)));
        items.addAll(problem.isEmpty() || filter.excludes(name) ? noFile(name, List.of()) : unreadable(name, problem));
        return items;
    }

    private List<IngestItem> file(MemberName name, Member member) throws IOException {
        DraftInput draft = names().propose(name)
                .with(member.attributes())
                .asRow(member.attributes().sheetRow() != null);
        if (name.escapes()) {
            return withNotes(name, new IngestItem.Failed(draft, draft.problem()));
        }
        List<IngestItem> loaded = load(draft, member, member.kind() == Member.Kind.PIECE ? null : name.compression());
        List<IngestItem> items = withNotes(name, (IngestItem.Entry) loaded.get(0));
        items.addAll(loaded.subList(1, loaded.size()));
        return items;
    }

    private List<IngestItem> unreadable(MemberName name, String why) {
        return withNotes(name, new IngestItem.Failed(names().propose(name), why));
    }

    private List<IngestItem> link(MemberName name, MemberName targetName, InputAttributes attributes) {
        DraftInput target = names().find(targetName);
        if (target != null && target.member().equals(name.member())) {
            // tar writes a link to itself when it is given one file twice.
            return List.of(note(MemberNotes.Kind.DUPLICATE, name));
        }
        DraftInput draft = names().propose(name);
        String link = "it is a hard link to " + targetName.path();
        IngestItem.Entry entry;
        if (name.escapes()) {
            entry = new IngestItem.Failed(draft, draft.problem());
        } else if (target == null) {
            entry = new IngestItem.Failed(
                    draft,
                    link
                            + (filter.takes(targetName)
                                    ? ", which is no file earlier in the archive"
                                    : ", which --include or --exclude leaves out"));
        } else if (name.compression() != null && name.compression() != targetName.compression()) {
            entry = new IngestItem.Failed(draft, link + ", which lacks its suffix and so was not decompressed");
        } else {
            entry = new IngestItem.Link(draft.with(attributes), target);
        }
        List<IngestItem> items = withNotes(name, entry);
        items.add(note(MemberNotes.Kind.HARD_LINK, name));
        return items;
    }

    /** As with tar, a later entry takes the place of a file with its path, even if it is no file itself. */
    private List<IngestItem> noFile(MemberName name, List<IngestItem> notes) {
        DraftInput replaced = names().find(name);
        if (replaced == null) {
            return notes;
        }
        List<IngestItem> items = new ArrayList<>(notes);
        items.add(new IngestItem.Withdrawn(replaced.number()));
        items.add(note(MemberNotes.Kind.DUPLICATE, name));
        return items;
    }

    private static List<IngestItem> withNotes(MemberName name, IngestItem.Entry entry) {
        List<IngestItem> items = new ArrayList<>(2);
        items.add(entry);
        if (entry.draft().supersedes() != 0) {
            items.add(note(MemberNotes.Kind.DUPLICATE, name));
        } else if (!entry.draft().name().equals(name.name())) {
            items.add(new IngestItem.Note(
                    MemberNotes.Kind.RENAMED,
                    name.path() + " as " + entry.draft().name()));
        }
        return items;
    }

    private static IngestItem note(MemberNotes.Kind kind, MemberName name) {
        return new IngestItem.Note(kind, MemberName.display(name.member()));
    }
}
