package io.tarmill.source.archive;

/** What the user should hear of the reading of a file. */
public record SourceNote(Kind kind, String text) {
    public enum Kind {
        /** Other bytes follow an archive's end. */
        TRAILER,
        LONG_RECORD,
        /** It is no text, and so was not cut. */
        LEFT_WHOLE,
        /** Damage was passed over. */
        LOST
    }
}
