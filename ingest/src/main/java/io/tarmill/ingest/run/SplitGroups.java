package io.tarmill.ingest.run;

import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.cut.PieceNames;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.fs.CountedPiece;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Refuses to group pieces that were cut by size: those of two files do not hold the same records. */
public final class SplitGroups {
    private SplitGroups() {}

    /** For the inputs that are stored. */
    public static void requireInStep(Catalog catalog, Grouping grouping) {
        String firstPart = CountedPiece.mark(1);
        if (catalog.counting().stream().anyMatch(number -> catalog.name(number).contains(firstPart))) {
            require(
                    grouping,
                    catalog.inputs()
                            .filter(input -> input.attributes().counted() == null
                                    && !input.row()
                                    && PieceNames.isPiece(input.name(), input.member()))
                            .map(input -> Map.entry(input.name(), input.member())));
        }
    }

    /** For the files whose listing shows that they are going to be cut. */
    static void requireInStep(SourceReading reading, Cutting.Split split, Grouping grouping) {
        require(
                grouping,
                SplitGroups.largerThan(split.size(), reading).map(name -> Map.entry(PieceNames.part(name, 1), name)));
    }

    /** The names of the wanted files that are no archives, and that a listing shows to be larger. */
    static Stream<String> largerThan(long size, SourceReading reading) {
        return reading.source().parts().stream()
                .filter(part -> reading.source().kind().grows()
                        && part.file().isListed()
                        && part.file().version().size() > size)
                .filter(part ->
                        !ArchiveFormats.isCalledTarOrZip(part.name()) && reading.wants(part, reading.name(part, "")))
                .map(part -> reading.name(part, "").name());
    }

    /** Each entry is the name of a piece, and its file. */
    private static void require(Grouping grouping, Stream<Map.Entry<String, String>> parts) {
        UnaryOperator<String> keys = grouping.keys();
        Map<String, String> fileOfKey = new HashMap<>();
        parts.forEach(part -> {
            String key = keys.apply(part.getKey());
            String other = fileOfKey.putIfAbsent(key, part.getValue());
            if (!key.isEmpty() && other != null && !other.equals(part.getValue())) {
                throw TarmillException.usage("--group-by would put pieces of " + MemberName.display(other) + " and "
                        + MemberName.display(part.getValue()) + " together, but --split cuts each file at other"
                        + " records. Use --split-every N in its place, which keeps them in step.");
            }
        });
    }
}
