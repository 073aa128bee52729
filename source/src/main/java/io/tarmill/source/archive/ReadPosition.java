package io.tarmill.source.archive;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.store.fs.Hashes;
import org.jspecify.annotations.Nullable;

/**
 * How far one archive has been read. It is stored in source records, so its fields are part of the format.
 *
 * @param done whether it was read to its end
 * @param damaged whether this copy of it turned out to be cut or damaged
 * @param inner how many steps have been made inside the next member, if that is an archive too
 * @param within the next member, if some of its inputs are stored already; else empty
 * @param headersOnly whether the digest leaves out the members' own bytes, which are then passed over unread
 */
public record ReadPosition(
        Copy copy,
        Reach reach,
        boolean done,
        boolean damaged,
        long inner,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String within,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean headersOnly) {
    /** The start, for a walk whose marks are not kept. */
    public static final ReadPosition UNMARKED = start(new Copy("", "", -1));

    public ReadPosition {
        within = requireNonNullElse(within, "");
    }

    public static ReadPosition start(Copy copy) {
        return start(copy, false);
    }

    public static ReadPosition start(Copy copy, boolean headersOnly) {
        return new ReadPosition(copy, Reach.START, false, false, 0, "", headersOnly);
    }

    public ReadPosition inside(String member, long steps) {
        return new ReadPosition(copy, reach, done, damaged, steps, member, headersOnly);
    }

    public boolean partlyInNext() {
        return inner > 0 || !within.isEmpty();
    }

    /** Such a mark is as good as none, and so takes an earlier one back. */
    public boolean atStart() {
        return reach.members() == 0 && !partlyInNext() && !done && !damaged;
    }

    /**
     * Which file was read.
     *
     * @param archive the key of its part
     * @param stamp equal only for the same, untouched file, whose content then needs no comparing; empty for a pipe
     * @param size its length, or -1
     */
    public record Copy(String archive, String stamp, long size) {
        public boolean isProvably(Copy other) {
            return !stamp.isEmpty() && equals(other);
        }
    }

    /**
     * A place between two members.
     *
     * @param members how many came before it
     * @param offset where it is in the decompressed tar
     * @param digest of all members before it, which is the source's identity
     * @param first the checksum of the first header
     * @param block where a bzip2 stream can be entered, at or before the place
     * @param last the path of the member before it
     */
    public record Reach(
            long members,
            long offset,
            long digest,
            int first,
            @Nullable Bzip2Position block,
            String last) {
        static final Reach START = new Reach(0, 0, 0, 0, null, "");

        /** Stands for all members before it. It is never 0. */
        public long content() {
            return Hashes.then(digest, members) | 1;
        }

        /** About where it is in the file. */
        public long byteInFile() {
            return block == null ? offset : block.byteOffset();
        }

        public Reach after(String path, long end, int crc, int header, @Nullable Bzip2Position entry) {
            long mixed = (Long.rotateLeft(digest, 29) ^ Integer.toUnsignedLong(crc)) * 0x9E3779B97F4A7C15L;
            return new Reach(members + 1, end, mixed, members == 0 ? header : first, entry, path);
        }
    }
}
