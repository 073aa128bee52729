package io.tarmill.ingest.run;

import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Begins to read a part, and finds out what it is. Many threads use it at once, each for another part. */
record PartFetcher(SourceReading reading, String scope) {

    /** What is fetched ahead of a part's turn, in scratch, where each connection is slow. */
    private static final long FAR_AHEAD = 1L << 30;

    /** The same where each file is mostly waiting, in memory. */
    private static final long AHEAD = 1 << 20;

    /** {@code wanted} is false if it gives no input. */
    record Fetched(
            boolean wanted, BufferedFile file, @Nullable Archive archive) implements Closeable {
        @Override
        public void close() {
            file.close();
        }
    }

    /** How many parts like this one are fetched at once. */
    static int atOnce(SourceReading reading, Part part) {
        return reading.sourceOptions().atOnce(part.file().isListed());
    }

    /** Whether only its name says that it is no archive, if it stays in place. What is cut is read anyway. */
    static boolean isLeftUnopened(SourceReading reading, Part part) {
        return reading.options().cutting() == null
                && reading.mayOpen(part)
                && ArchiveFormats.isCalledLikeNone(part.name());
    }

    /** Unless it is {@code begun}, it fetches ahead until {@code due} says that the part's turn has come. */
    Fetched fetch(Part part, boolean begun, BooleanSupplier due) throws IOException {
        BufferedFile file = reading.buffered(part);
        try {
            return fetch(part, file, begun, due);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private Fetched fetch(Part part, BufferedFile file, boolean begun, BooleanSupplier due) throws IOException {
        boolean wanted = reading.wants(part, reading.name(part, scope));
        boolean stays = reading.options().inPlace()
                && !part.special()
                && (wanted || reading.mayOpen(part))
                && part.file().whyNotInPlace().isEmpty();
        Archive archive = part.special() || (stays && !begun && isLeftUnopened(reading, part))
                ? null
                : reading.asArchive(part, file).orElse(null);
        if (archive == null && (!wanted || part.special())) {
            return new Fetched(false, file, null);
        } else if (stays) {
            // Here, where many are asked for at once.
            part.file().version();
            ArchiveFormats.refuseLoginPage(file);
            return new Fetched(true, file, archive);
        }
        boolean near = part.file().isListed() || part.file().address().startsWith("/");
        boolean whole = !begun && file.fetch(near ? AHEAD : FAR_AHEAD, due);
        if (archive == null) {
            file.peek(1).read();
            ArchiveFormats.refuseLoginPage(file);
            if (whole) {
                file.confirm(file.size());
            }
        }
        return new Fetched(true, file, archive);
    }
}
