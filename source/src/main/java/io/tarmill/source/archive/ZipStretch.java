package io.tarmill.source.archive;

import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.file.BufferedFile;
import java.io.IOException;

/**
 * The members of a zip from one index in its directory up to another.
 *
 * @param start where in the file their entries begin, with the one before them, which the first must not overlap
 */
record ZipStretch(long from, long to, ZipEnd end, long start, long length) implements Stretch {
    @Override
    public long placeOf(ReadPosition.Reach reach) {
        return reach.members();
    }

    @Override
    public Members enter(BufferedFile file, CodecPool codecs, ReadingOptions options) throws IOException {
        Members members = new ZipMembers(file, ReadPosition.UNMARKED, end, start, length, options);
        members.skip(false);
        members.reach = new ReadPosition.Reach(from, members.reach.offset(), 0, 0, null, "");
        return members;
    }
}
