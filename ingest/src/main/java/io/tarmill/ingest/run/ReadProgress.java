package io.tarmill.ingest.run;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.listing.Source;
import org.jspecify.annotations.Nullable;

/** How far a source has been read. One thread moves it, and any may ask. */
final class ReadProgress {
    private final Source source;
    private long parts;
    private long passed;
    private @Nullable BufferedFile current;
    private long currentSize;

    public ReadProgress(Source source) {
        this.source = source;
    }

    /** {@code size} is the part's length, or -1. */
    public synchronized void begin(BufferedFile file, long size) {
        currentSize = size;
        current = file;
    }

    /** One more part is done with. {@code size} counts unless the part was begun and its length is unknown here. */
    public synchronized void pass(long size) {
        BufferedFile file = current;
        current = null;
        passed += size >= 0 || file == null ? Math.max(size, 0) : Math.max(currentSize, file.position());
        parts++;
    }

    public synchronized long read() {
        BufferedFile file = current;
        return passed + (file == null ? 0 : file.position());
    }

    /** The source's length; where that is unknown, the parts to come are taken to be like those so far. Or -1. */
    public synchronized long total() {
        if (source.bytes() >= 0) {
            return source.bytes();
        }
        boolean sized = current != null && currentSize >= 0;
        long seen = parts + (sized ? 1 : 0);
        return seen == 0
                ? -1
                : (long) ((double) (passed + (sized ? currentSize : 0))
                        / seen
                        * Math.max(seen, source.parts().size()));
    }
}
