package io.tarmill.ingest.share;

import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.Stretch;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.fs.Place;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Work for another machine: some whole files of a source, or a stretch of one. It may hold secrets.
 *
 * @param pack the name that those of its packs are made from
 */
public record ScanOrder(
        Settings settings,
        Place workspace,
        String pack,
        List<File> files,
        @Nullable Stretch stretch) implements Serializable {
    /** A {@link Part}, with the key that it has in the workspace. */
    record File(String key, String name, int nth, String folder, SourceFile.Handle handle) implements Serializable {}

    /**
     * What decides the inputs, and how files are reached.
     *
     * @param largestWhole an archive with more bytes is not scanned whole, if it can be cut into stretches
     */
    record Settings(
            Source.Kind kind,
            String scope,
            Set<SourceOptions.Switch> switches,
            List<String> headers,
            List<String> include,
            List<String> exclude,
            Set<String> decompress,
            long maxFileSize,
            long largestWhole,
            String zipNames)
            implements Serializable {}

    /** Does the work, on this machine. Any number of attempts may. */
    public ScanResult carryOut(String machine, int threads, Path scratch, BooleanSupplier stopped) throws IOException {
        ReadingOptions options = new ReadingOptions(
                settings.include(),
                settings.exclude(),
                settings.decompress(),
                settings.maxFileSize(),
                false,
                threads,
                scratch,
                null,
                settings.zipNames(),
                false);
        try (Scanner scanner = new Scanner(this, options, stopped)) {
            return scanner.scan(machine);
        }
    }

    @Override
    public String toString() {
        return pack;
    }
}
