package io.tarmill.bzip2;

import java.io.IOException;
import java.util.Locale;

/** The data is cut short, damaged, or not bzip2. The message reads on from a file's name: "x.bz2 is damaged …". */
public final class Bzip2Exception extends IOException {
    private static final long serialVersionUID = 1L;

    private final long offset;
    private final boolean truncated;

    Bzip2Exception(String message, long offset, boolean truncated) {
        super(message);
        this.offset = offset;
        this.truncated = truncated;
    }

    static Bzip2Exception damaged(long bit, String why) {
        return new Bzip2Exception(
                String.format(Locale.ROOT, "is damaged at byte %,d: %s", bit >>> 3, why), bit >>> 3, false);
    }

    static Bzip2Exception cut(long offset, String where) {
        return new Bzip2Exception(String.format(Locale.ROOT, "ends %s at byte %,d", where, offset), offset, true);
    }

    /** Where in the compressed bytes the damaged block begins, or where a cut stream ends. */
    public long offset() {
        return offset;
    }

    /** Whether the data ended too soon. */
    public boolean truncated() {
        return truncated;
    }
}
