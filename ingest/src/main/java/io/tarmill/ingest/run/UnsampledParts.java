package io.tarmill.ingest.run;

import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import java.util.BitSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds the files that need not be fetched, since a sample is going to leave them out. */
final class UnsampledParts {
    private UnsampledParts() {}

    /**
     * Their indexes. There are none unless the listing alone gives the name of every input, since a sample is drawn
     * from all names. {@code alone} says that the workspace has no other inputs, and no archive among these.
     */
    static BitSet of(SourceReading reading, NamedParts parts, String scope, boolean alone) {
        SourceOptions.Sampler sampler = reading.sourceOptions().sampler();
        BitSet leftOut = new BitSet();
        if (sampler == null
                || !alone
                || reading.source().isSheet()
                || reading.options().cutting() != null
                || parts.all().stream().anyMatch(part -> seemsArchive(reading, part))) {
            return leftOut;
        }
        IntStream.range(0, parts.files().size())
                .filter(index -> parts.files().fileNames()[index] != 0)
                .forEach(leftOut::set);
        Predicate<String> needed = sampler.among(leftOut.stream()
                .mapToObj(index -> reading.name(parts.get(index), scope).name()));
        for (int index : leftOut.stream().toArray()) {
            Part part = parts.get(index);
            boolean costsNothing = part.special()
                    || (reading.options().inPlace() && part.file().isListed());
            if (costsNothing || needed.test(reading.name(part, scope).name())) {
                leftOut.clear(index);
            }
        }
        return leftOut;
    }

    /** What is called like no archive and turns out to be one. */
    static TarmillException misled(String key) {
        return TarmillException.storage(MemberName.display(key) + " has turned out to be an archive, so every file has"
                + " to be fetched before a sample can be drawn. Run the same command again.");
    }

    private static boolean seemsArchive(SourceReading reading, Part part) {
        return reading.mayOpen(part)
                && (reading.has(SourceOptions.Switch.NESTED) || ArchiveFormats.isCalledTarOrZip(part.name()));
    }
}
