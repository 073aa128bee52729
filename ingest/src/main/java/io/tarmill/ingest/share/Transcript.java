package io.tarmill.ingest.share;

import static java.util.Objects.requireNonNull;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.ingest.write.StoredBytes;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.Stretch;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.Extent;
import java.io.InputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The members that a scan met in one file, in a form that costs the reader little to hold and to walk.
 *
 * @param stamp that of {@link ReadPosition.Copy} for an archive
 * @param size the file's length, or -1
 * @param plain present if the file is no archive, and so its own one member
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Transcript(String stamp, long size, @Nullable Plain plain, byte[] encoded) implements Serializable {
    private static final List<Member.Kind> KINDS = List.of(Member.Kind.values());

    /** As in {@link IngestItem.FileSeen}. */
    public record Plain(long stamp, long content) implements Serializable {}

    /** A member that a scan has passed. {@code stored} is its index among those that were stored, or -1. */
    record Line(
            String path,
            Member.Kind kind,
            long size,
            String detail,
            InputAttributes attributes,
            int stored,
            long end,
            int crc,
            int headerCrc,
            @Nullable Bzip2Position block) {}

    static byte[] encode(
            ReadPosition.Reach start,
            Optional<Bzip2Position> uncheckedEnd,
            List<Line> lines,
            List<StoredBytes> stored,
            List<String> packs) {
        Encoder out = new Encoder().number(start.members()).number(start.offset());
        encode(out, start.block());
        encode(out, uncheckedEnd.orElse(null));
        Bzip2Position block = start.block();
        for (Line line : lines) {
            out.bytes(RawNames.encode(line.path()))
                    .number(KINDS.indexOf(line.kind()))
                    .optional(line.size())
                    .bytes(RawNames.encode(line.detail()));
            StoredBytes bytes = line.stored() < 0 ? null : stored.get(line.stored());
            out.optional(bytes == null ? -1 : bytes.trailer() ? 1 : 0);
            if (bytes != null) {
                Extent extent = bytes.extent();
                out.bytes(RawNames.encode(bytes.problem()))
                        .optional(extent == null ? -1 : packs.indexOf(extent.pack()));
                if (extent != null) {
                    extent.writeTo(out);
                }
            }
            out.attributes(line.attributes());
            out.number(line.end())
                    .number(Integer.toUnsignedLong(line.crc()))
                    .number(Integer.toUnsignedLong(line.headerCrc()));
            encode(out, Objects.equals(line.block(), block) ? null : line.block());
            block = line.block();
        }
        return out.toBytes();
    }

    /** The members of a whole file. {@code key} is that of its part. */
    Members whole(String key, List<String> packs) {
        return new Replay(ReadPosition.start(new ReadPosition.Copy(key, stamp, size)), new Decoder(encoded), packs);
    }

    /** The members of a stretch, if it was scanned in the reader's own copy, from the very place where that stands. */
    Optional<Members> after(ReadPosition reader, Stretch stretch, List<String> packs) {
        Replay replay = new Replay(reader, new Decoder(encoded), packs);
        boolean fits =
                reader.copy().isProvably(new ReadPosition.Copy(reader.copy().archive(), stamp, size))
                        && stretch.placeOf(replay.start) == stretch.placeOf(reader.reach())
                        && replay.beginsAtReach()
                        && replay.in.hasMore();
        return fits ? Optional.of(replay) : Optional.empty();
    }

    private static void encode(Encoder out, @Nullable Bzip2Position block) {
        out.optional(block == null ? -1 : block.bit());
        if (block != null) {
            out.number(block.decoded()).number(block.level()).number(block.streamCrc());
        }
    }

    private static @Nullable Bzip2Position decodeBlock(Decoder in) {
        long bit = in.optional();
        return bit < 0 ? null : new Bzip2Position(bit, in.number(), in.integer(), in.number());
    }

    /** Gives the places of the scan in the terms of the reader, which has come from the start of the file. */
    private static final class Replay extends Members {

        private final Decoder in;
        private final List<String> packs;
        private final ReadPosition.Reach start;
        private final ReadPosition.Reach known;
        private final @Nullable Bzip2Position uncheckedEnd;

        Replay(ReadPosition from, Decoder in, List<String> packs) {
            super(from);
            this.in = in;
            this.packs = packs;
            known = from.reach();
            start = new ReadPosition.Reach(in.number(), in.number(), 0, 0, decodeBlock(in), "");
            uncheckedEnd = decodeBlock(in);
        }

        /** In bzip2, the stream's combined CRC must work out as well. */
        boolean beginsAtReach() {
            Bzip2Position own = start.block();
            Bzip2Position real = known.block();
            if (own == null || real == null) {
                return own == null && real == null && start.offset() == known.offset();
            }
            boolean endsInStretch = uncheckedEnd != null && uncheckedEnd.bit() > own.bit();
            return rebased(own).equals(real)
                    && start.offset() - own.decoded() == known.offset() - real.decoded()
                    && (!endsInStretch || rebased(requireNonNull(uncheckedEnd)).streamCrc() <= 0);
        }

        @Override
        public @Nullable Member next() {
            return in.hasMore()
                    ? new Member(
                            text(),
                            KINDS.get(in.integer()),
                            in.optional(),
                            text(),
                            InputStream.nullInputStream(),
                            null,
                            stored(),
                            in.attributes(),
                            null)
                    : null;
        }

        @Override
        public void finish(Member member) {
            long end = in.number() - start.offset() + known.offset();
            int crc = in.integer();
            int headerCrc = in.integer();
            Bzip2Position block = decodeBlock(in);
            pass(MemberName.shown(member.path()), end, crc, headerCrc, block == null ? reach.block() : rebased(block));
        }

        @Override
        public void close() {}

        private Bzip2Position rebased(Bzip2Position block) {
            return start.block() == null ? block : block.rebased(start.block(), requireNonNull(known.block()));
        }

        private @Nullable StoredBytes stored() {
            long trailer = in.optional();
            if (trailer < 0) {
                return null;
            }
            String problem = text();
            int pack = (int) in.optional();
            return new StoredBytes(pack < 0 ? null : Extent.read(packs.get(pack), in), trailer == 1, problem);
        }

        private String text() {
            return RawNames.decode(in.bytes());
        }
    }
}
