package io.tarmill.source.archive;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A range of the bytes of a plain tar, or of one in bzip2. A member belongs to it if the one before ends in it, or in a
 * bzip2 block that begins in it.
 */
record TarStretch(long from, long to, boolean bzip2) implements Stretch {
    /** The walk begins up to this far before the range, so that a wrong guess has time to fall into step. */
    private static final long LONGEST_LEAD = 1 << 20;

    /** A larger member is left to the run's own machine, which has all its cores for it. */
    private static final long LARGEST_MEMBER = 256L << 20;

    public static Cutter cutter(long size, boolean bzip2) {
        return new Cutter() {
            private long cut;

            @Override
            public @Nullable Stretch next(ReadPosition.Reach reader, long bytes) {
                long start = Math.max(cut, reader.byteInFile());
                cut = Math.min(start + bytes, size);
                return start < cut ? new TarStretch(start, cut, bzip2) : null;
            }
        };
    }

    @Override
    public long placeOf(ReadPosition.Reach reach) {
        return reach.byteInFile();
    }

    @Override
    public boolean endsBefore(Member member) {
        return member.size() > LARGEST_MEMBER;
    }

    @Override
    public @Nullable Members enter(BufferedFile file, CodecPool codecs, ReadingOptions options) throws IOException {
        long start = Math.max(from - Math.min((to - from) / 16, LONGEST_LEAD), 0);
        ReadPosition.Reach near =
                bzip2 ? reach(0, Bzip2Position.near(start)) : reach(start - start % TarHeader.BLOCK, null);
        ArchiveStream in = ArchiveStream.at(near, file, bzip2 ? Compression.BZIP2 : null, codecs, "tar");
        Members entered = null;
        try {
            entered = search(in);
            return entered;
        } finally {
            if (entered == null) {
                in.close();
            }
        }
    }

    private @Nullable Members search(ArchiveStream in) throws IOException {
        while (HeaderSearch.find(in, () -> placeOf(reach(in.offset() - TarHeader.BLOCK, in.block())) >= to)) {
            Members members = new TarMembers(in, "", ReadPosition.UNMARKED);
            members.reach = reach(in.offset(), in.block());
            try {
                while (placeOf(members.reach) < from) {
                    Member member = members.next();
                    if (member == null || endsBefore(member)) {
                        return null;
                    }
                    members.finish(member);
                }
                return members;
            } catch (SourceDamage wrongGuess) {
                // What looked like a header lay inside a file.
            }
        }
        return null;
    }

    private static ReadPosition.Reach reach(long offset, @Nullable Bzip2Position block) {
        return new ReadPosition.Reach(0, offset, 0, 0, block, "");
    }
}
