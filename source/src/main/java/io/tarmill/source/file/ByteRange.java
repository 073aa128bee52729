package io.tarmill.source.file;

/**
 * The part of a file that is asked for.
 *
 * @param end after its last byte, or {@link Storage#TO_END}
 * @param condition the version that it must be of, or empty
 */
record ByteRange(long from, long end, String condition) {}
