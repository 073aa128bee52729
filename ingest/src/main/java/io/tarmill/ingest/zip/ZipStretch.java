package io.tarmill.ingest.zip;

import io.tarmill.ingest.decode.CodecPool;
import io.tarmill.ingest.file.BufferedFile;
import io.tarmill.ingest.member.IngestOptions;
import io.tarmill.ingest.member.Members;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.member.Stretch;
import java.io.IOException;
import java.util.List;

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
    public Members enter(BufferedFile file, CodecPool codecs, IngestOptions options) throws IOException {
        Members members = new ZipMembers(file, ReadPosition.UNMARKED, end, start, length, options);
        members.step(before -> List.of(), false);
        members.reach = new ReadPosition.Reach(from, members.reach.offset(), 0, 0, null, "");
        return members;
    }
}
