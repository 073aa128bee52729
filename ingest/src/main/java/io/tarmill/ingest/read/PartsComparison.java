package io.tarmill.ingest.read;

import io.tarmill.ingest.archive.Archive;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.member.Members;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.naming.MemberName;
import io.tarmill.ingest.source.Part;
import io.tarmill.ingest.source.Source;
import io.tarmill.ingest.source.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a source that grows is one that a workspace knows. At the same address it is, whatever has changed. At
 * another it must have parts in common, and most of a sample of those must be as they were. A table must have a row in
 * common.
 */
final class PartsComparison {
    private static final int SAMPLE = 16;

    private PartsComparison() {}

    static void check(
            SourceReading reading,
            StoredSource stored,
            Storage work,
            Supplier<KnownParts> known,
            Map<String, ReadPosition> marks)
            throws IOException, OtherSource {
        Source source = reading.source();
        if (!stored.address().equals(source.address()) && source.kind() == Source.Kind.TABLE) {
            requireSharedRow(reading, stored.scope(), known.get());
        } else if (!stored.address().equals(source.address())) {
            requireAlike(reading, stored.scope(), known.get());
        }
        marks.values().removeIf(mark -> mark.done() || mark.copy().archive().isEmpty());
        if (!marks.isEmpty() && !reading.prunes()) {
            known.get().keyed(source).forEach(part -> marks.remove(part.key()));
            if (!marks.isEmpty()) {
                String key = Collections.min(marks.keySet());
                throw TarmillException.usage(work.describe("") + " holds a part of " + MemberName.display(key)
                        + ", which " + source.given() + " does not match. Put that archive back, or add --prune.");
            }
        }
    }

    private static void requireSharedRow(SourceReading reading, String scope, KnownParts known)
            throws IOException, OtherSource {
        LongTable rows = new LongTable();
        reading.readTable(row -> rows.put(Hashes.of(row.name()), 1));
        long table = Hashes.of(reading.source().onlyPart().in(scope).key());
        if (known.count() > 0
                && known.inputs(table).noneMatch(row -> rows.get(Hashes.of(SlashPaths.base(row.name()))) != 0)) {
            throw new OtherSource("it has none of the rows that are stored there");
        }
    }

    private static void requireAlike(SourceReading reading, String scope, KnownParts known)
            throws IOException, OtherSource {
        long stored = known.count();
        List<Part> sample = new ArrayList<>();
        long shared = 0;
        for (Part part : known.keyed(reading.source())) {
            if (known.has(part.key()) && ++shared <= SAMPLE) {
                sample.add(part);
            }
        }
        // Two folders may well share a README.
        long least = reading.source().kind() == Source.Kind.FOLDER
                ? Math.min(stored, reading.source().count()) / 2
                : 0;
        if (stored > 0 && shared <= least) {
            throw new OtherSource("it has " + (shared == 0 ? "none" : "few") + " of the files that are stored there");
        }
        int lead = 0;
        PartFetcher fetcher = new PartFetcher(reading, known, scope);
        for (Part part : sample) {
            reading.throwIfStopped();
            lead += isAsStored(part, fetcher, known.marks().get(part.key())) ? 1 : -1;
        }
        if (stored > 0 && lead <= 0) {
            throw new OtherSource("its content differs");
        }
    }

    /** An archive is judged by its first member here. It is compared in full when its turn comes. */
    private static boolean isAsStored(Part part, PartFetcher fetcher, @Nullable ReadPosition mark) throws IOException {
        try (PartFetcher.Fetched fetched = fetcher.fetch(part, () -> true)) {
            Archive archive = fetched.archive();
            if (archive == null || mark == null) {
                return fetched.state() != PartFetcher.State.TO_READ;
            }
            try (Members members = archive.open(ReadPosition.UNMARKED)) {
                members.step(member -> List.of(), true);
                return mark.reach().members() == 0
                        || members.reach.first() == mark.reach().first();
            }
        }
    }
}
