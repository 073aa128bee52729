package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.write.DraftInput;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberLoader;
import io.tarmill.ingest.write.MemberNotes;
import io.tarmill.ingest.write.OrderedBatchQueue;
import io.tarmill.ingest.write.PackCommitter;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.workspace.Damage;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores again the inputs whose packs {@code verify} found damaged. A member stands in for the lost bytes only if its
 * path, size and checksum are those on record.
 */
final class PackRepair {
    private final IngestContext context;
    private final SourceReading reading;
    private final @Nullable Archive archive;
    private final Supplier<KnownParts> knownParts;
    private final Damage damage;
    private final MemberLoader loader;

    /** By path and content, the inputs that share a lost extent: a file first, and then the hard links to it. */
    private final Map<String, Map<Long, List<Input>>> lost = new ConcurrentHashMap<>();

    private volatile @Nullable Members pipe;

    /** {@code archive} is the source, unless that grows. */
    PackRepair(IngestContext context, Supplier<KnownParts> knownParts, @Nullable Archive archive, Damage damage) {
        this.context = context;
        this.archive = archive;
        this.knownParts = knownParts;
        this.damage = damage;
        reading = context.reading();
        loader = context.loader();
    }

    /** Mends what it can. Returns the source's pipe if it has read from that, for the rest to go on. */
    @Nullable
    Members mend() throws IOException {
        int count = findLost();
        if (count > 0) {
            context.notes().accept("storing " + Words.count(count, "damaged input") + " again");
            IngestState before = context.catalog().state();
            try (PackCommitter committer = new PackCommitter(context, new MemberNotes(before.noted()), this::standIn)) {
                SourcePass.End end = SourcePass.run(context, committer, this::read);
                committer.commit(context.history().isFinished(context.stored().scope()), before.error());
                if (end.failure() != null) {
                    throw ExceptionText.explained(end.failure());
                }
                if (!end.finished()) {
                    throw new CancellationException();
                }
            }
        }
        return pipe;
    }

    /** Deletes the damaged packs, or says which input still needs one. */
    void finish() throws IOException {
        if (findLost() > 0) {
            String member = Collections.min(lost.keySet());
            throw TarmillException.storage(MemberName.display(member) + " is damaged in the workspace, and "
                    + (MemberName.isIn(context.stored().scope(), member)
                            ? reading.source().given()
                                    + " no longer holds it. Run the same command on the source as it was"
                                    + (archive == null ? ", or add --prune." : ".")
                            : "came from another of its sources. Run the command with that source again."));
        }
        for (String pack : damage.packs()) {
            context.workspace().storage().delete(pack);
        }
        context.workspace().report(Damage.NONE);
    }

    private int findLost() {
        lost.clear();
        Set<String> packs = Set.copyOf(damage.packs());
        Catalog catalog = context.catalog();
        Map<Extent, List<Input>> groups = new LinkedHashMap<>();
        for (int number = 1; number <= catalog.size(); number++) {
            Input input = catalog.get(number);
            if (input.extent() != null && packs.contains(input.extent().pack())) {
                groups.computeIfAbsent(input.extent(), extent -> new ArrayList<>())
                        .add(input);
            }
        }
        int count = 0;
        for (List<Input> group : groups.values()) {
            List<Input> counting = group.stream()
                    .filter(input -> catalog.counts(input.number()))
                    .toList();
            // The first may have been renamed since, and then the first that counts has its bytes.
            Stream.concat(Stream.of(group.get(0)), counting.stream().limit(1))
                    .map(Input::member)
                    .filter(member -> !counting.isEmpty())
                    .distinct()
                    .forEach(member -> lost.computeIfAbsent(member, none -> new ConcurrentHashMap<>())
                            .computeIfAbsent(
                                    contentOf(requireNonNull(group.get(0).extent())), content -> new ArrayList<>())
                            .addAll(group));
            count += counting.size();
        }
        return count;
    }

    private void read(OrderedBatchQueue queue) throws IOException {
        KnownParts known = knownParts.get();
        for (Part part : new NamedParts(reading, context.stored().scope(), known::isHeldByOthers).all()) {
            int first = known.inputs(known.indexOf(Hashes.of(part.key())))
                    .map(Input::member)
                    .distinct()
                    .flatMap(member -> lost.getOrDefault(member, Map.of()).values().stream())
                    .mapToInt(group -> group.get(0).number())
                    .min()
                    .orElse(0);
            if (first != 0) {
                read(part, known.marks().get(part.key()), first, queue);
            }
        }
    }

    /** {@code end} is the part's mark, if it is an archive. */
    private void read(Part part, @Nullable ReadPosition end, int first, OrderedBatchQueue queue) throws IOException {
        try (BufferedFile file = reading.buffered(part)) {
            Archive opened = archive != null || end == null
                    ? archive
                    : reading.asArchive(part, file).orElse(null);
            if (opened != null && end != null) {
                readArchive(part, opened, end, first, queue);
            } else {
                try (Members members = new SingleFile(file, part.name()).open(ReadPosition.UNMARKED)) {
                    MemberName name = reading.name(part, context.stored().scope());
                    send(members.step(member -> load(name, member, queue), IngestItem.Note::of, false), queue);
                }
            }
        } catch (SourceDamage e) {
            throw TarmillException.storage(
                    part.file().shown() + " " + e.getMessage()
                            + ". Fetch the archive again and run the same command to go on.",
                    e);
        } catch (SourceFailure failure) {
            if (archive != null || failure.reason == SourceFailure.Reason.UNREADABLE) {
                throw failure;
            }
        }
    }

    private void readArchive(Part part, Archive opened, ReadPosition end, int first, OrderedBatchQueue queue)
            throws IOException {
        String scope = context.stored().scope();
        ReadPosition.Copy copy = opened.copy(part.key());
        ReadPosition before = context.history().marksBefore(scope, first).get(part.key());
        Members members =
                opened.open(before != null && copy.isProvably(before.copy()) ? before : ReadPosition.start(copy));
        pipe = part.file().isPipe() ? members : null;
        Function<String, MemberName> names = reading.names(part, opened, scope);
        Members.Visitor<IngestItem> visitor = reading.opening(
                member -> load(names.apply(member.path()), member, queue),
                IngestItem.Note::of,
                (items, steps) -> send(items, queue),
                0);
        // A pipe cannot go back, so it must stop where it is compared.
        long last = end.reach().members() + (end.partlyInNext() && pipe == null ? 1 : 0);
        try {
            while (!lost.isEmpty() && !members.done() && members.reach.members() < last) {
                send(members.step(visitor, IngestItem.Note::of, end.damaged()), queue);
            }
        } finally {
            if (pipe == null) {
                members.close();
            }
        }
    }

    private static void send(List<IngestItem> items, OrderedBatchQueue queue) throws IOException {
        queue.add(items.stream().filter(IngestItem.Entry.class::isInstance).toList(), null);
    }

    private List<IngestItem> load(MemberName name, Member member, OrderedBatchQueue queue) throws IOException {
        Map<Long, List<Input>> contents = lost.getOrDefault(name.member(), Map.of());
        Optional<DraftInput> draft = contents.values().stream()
                .findFirst()
                .map(group -> DraftInput.of(group.stream()
                        .filter(input -> input.member().equals(name.member()))
                        .findFirst()
                        .orElseThrow()));
        boolean piece = member.kind() == Member.Kind.PIECE;
        if (draft.isEmpty() || (member.kind() != Member.Kind.FILE && !piece)) {
            return List.of();
        } else if (piece || context.options().cutting() == null) {
            return List.of(loader.load(draft.get(), member, piece ? null : name.compression()));
        }
        try {
            reading.cut(name, member, each -> {
                List<Input> group = contents.get(SingleFile.contentOf(each.size(), each.crc()));
                if (group != null) {
                    send(
                            List.of(loader.load(DraftInput.of(group.get(0)), each.asMember(member.attributes()), null)),
                            queue);
                }
            });
        } catch (IOException e) {
            // It is not the file that was stored, which finish() reports.
        }
        return List.of();
    }

    private List<Input> standIn(Input stored) {
        Extent fresh = stored.extent();
        Map<Long, List<Input>> contents = lost.get(stored.member());
        if (fresh == null || contents == null) {
            return List.of();
        }
        List<Input> group = requireNonNullElse(contents.remove(contentOf(fresh)), List.of());
        if (contents.isEmpty()) {
            lost.remove(stored.member());
        }
        return group.stream().map(input -> DraftInput.of(input).at(fresh)).toList();
    }

    private static long contentOf(Extent extent) {
        return SingleFile.contentOf(extent.size(), extent.crc());
    }
}
