package io.tarmill.ingest.write;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.cut.Piece;
import io.tarmill.source.cut.PieceNames;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.pack.Extent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the members that are cut into several inputs. Those share the member's path. A piece that is stored already,
 * with the same name and bytes, stays as it is, and the member's other inputs are withdrawn. So reading a member again
 * is right whatever came between: a kill, or a change of the file.
 */
final class PieceIntake {
    private final SourceReading reading;
    private final Catalog catalog;
    private final int storedBefore;
    private final Loader loader;
    private final NameIndex names;
    private final InputsByMember inputs;

    /** Gives the entry of a piece, and any notes. */
    interface Loader {
        List<IngestItem> load(DraftInput draft, Member piece, @Nullable Compression compression) throws IOException;
    }

    PieceIntake(SourceReading reading, Catalog catalog, int storedBefore, Loader loader, NameIndex names) {
        this.reading = reading;
        this.catalog = catalog;
        this.storedBefore = storedBefore;
        this.loader = loader;
        this.names = names;
        inputs = new InputsByMember(names);
    }

    boolean hasInputs(String member) {
        return inputs.of(member).findAny().isPresent();
    }

    List<IngestItem> withdraw(String member) {
        return withdraw(member, new BitSet());
    }

    /** Sends each piece as it comes, since a member can have any length, and returns what is left to send. */
    List<IngestItem> cut(MemberName name, Member member, IOConsumer<List<IngestItem>> sender) throws IOException {
        BitSet current = new BitSet();
        IntStream.Builder inOrder = IntStream.builder();
        int[] replaced = {0};
        boolean[] anyKept = {false};
        boolean trailer;
        try {
            trailer = reading.cut(name, member, piece -> {
                Member own = piece.asMember(member.attributes());
                DraftInput draft = names.propose(name.as(name.member(), piece.name()))
                        .with(own.attributes())
                        .asRow(reading.options().cutting() instanceof Cutting.Rows);
                List<IngestItem> items = new ArrayList<>();
                if (isStored(piece, draft.supersedes())) {
                    current.set(draft.supersedes());
                    inOrder.add(draft.supersedes());
                    anyKept[0] = true;
                } else {
                    current.set(draft.number());
                    inOrder.add(draft.number());
                    replaced[0] |= draft.supersedes();
                    items.addAll(loader.load(draft, own, null));
                    items.addAll(piece.notes().stream().map(IngestItem.Note::of).toList());
                }
                sender.accept(items);
            });
        } catch (SourceDamage damage) {
            // As with any member, nothing counts of one that was not all there.
            sender.accept(withdraw(name.member()));
            throw damage;
        } catch (IOException e) {
            List<IngestItem> items = withdraw(name.member());
            items.add(MemberLoader.undecodable(names.propose(name), name.compression(), e));
            return items;
        }
        List<IngestItem> items = withdraw(name.member(), current);
        if ((replaced[0] != 0 || !items.isEmpty()) && reading.source().kind() != Source.Kind.TABLE) {
            items.add(new IngestItem.Note(MemberNotes.Kind.DUPLICATE, MemberName.display(name.member())));
        }
        if (anyKept[0]) {
            items.add(new IngestItem.Moved(inOrder.build().toArray()));
        }
        if (trailer) {
            items.add(new IngestItem.Note(MemberNotes.Kind.MEMBER_TRAILER, MemberName.display(name.member())));
        }
        return items;
    }

    /** Gives a hard link a piece for each that its target has. */
    void link(MemberName name, MemberName target, IOConsumer<List<IngestItem>> sender) throws IOException {
        List<DraftInput> pieces = inputs.of(target.member())
                .sorted(Comparator.comparingInt(
                                (DraftInput piece) -> piece.name().length())
                        .thenComparing(DraftInput::name))
                .toList();
        for (int i = 0; i < pieces.size(); i++) {
            DraftInput piece = pieces.get(i);
            String called = piece.row()
                    ? PieceNames.folderOfRows(name.name()) + "/" + SlashPaths.base(piece.name())
                    : PieceNames.part(name.name(), i + 1L);
            sender.accept(List.of(new IngestItem.Link(
                    names.propose(name.as(name.member(), called))
                            .asRow(piece.row())
                            .with(piece.attributes()),
                    piece)));
        }
    }

    private boolean isStored(Piece piece, int number) throws IOException {
        Extent stored = number == 0 || number > storedBefore
                ? null
                : catalog.get(number).extent();
        return stored != null && stored.size() == piece.size() && stored.crc() == piece.crc();
    }

    private List<IngestItem> withdraw(String member, BitSet kept) {
        return inputs.of(member)
                .filter(input -> !kept.get(input.number()))
                .<IngestItem>map(input -> new IngestItem.Withdrawn(input.number()))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
