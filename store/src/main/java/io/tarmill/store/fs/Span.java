package io.tarmill.store.fs;

import java.io.Serializable;

/** Which bytes of a source's file are an input. */
public sealed interface Span extends Serializable {
    /** How many they are. */
    long length();

    /** All of them. It is {@code unopened} if only its name has said that it is no tar. */
    record Whole(long length, boolean unopened) implements Span {}

    record Range(long offset, long length) implements Span {}

    /** What bzip2 blocks give from the one at {@code bit} on, less the first {@code skip} bytes. */
    record Blocks(long bit, long skip, long length) implements Span {}

    /**
     * A member of a zip.
     *
     * @param offset where its local header is
     * @param size its length once it is inflated, or -1
     */
    record ZipEntry(long offset, long length, int method, int crc, long size) implements Span {}

    /** A piece of a table, behind the table's header. */
    record Headed(Span header, Span body) implements Span {
        @Override
        public long length() {
            return header.length() + body.length();
        }
    }
}
