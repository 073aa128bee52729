package io.tarmill.bzip2;

/** What a decoding step throws. The steps know no offsets, so {@link BlockDecoder} adds that. */
final class BadBlockException extends Exception {
    private static final long serialVersionUID = 1L;

    BadBlockException(String why) {
        super(why, null, false, false);
    }
}
