package io.tarmill.ingest.archive;

import static java.util.Objects.requireNonNull;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.ingest.cut.Piece;
import io.tarmill.ingest.cut.Splitter;
import io.tarmill.ingest.decode.CodecPool;
import io.tarmill.ingest.decode.Compression;
import io.tarmill.ingest.file.BufferedFile;
import io.tarmill.ingest.member.ArchiveStream;
import io.tarmill.ingest.member.Cutting;
import io.tarmill.ingest.member.IngestItem;
import io.tarmill.ingest.member.IngestOptions;
import io.tarmill.ingest.member.Member;
import io.tarmill.ingest.member.MemberNotes;
import io.tarmill.ingest.member.Members;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.member.SourceDamage;
import io.tarmill.ingest.naming.MemberName;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One plain or compressed file as an archive whose members are its parts. So it is compared and resumed like one. */
record SplitFile(
        BufferedFile file,
        String name,
        @Nullable Compression compression,
        Cutting.Split split,
        IngestOptions options,
        CodecPool codecs)
        implements Archive {
    @Override
    public Members open(ReadPosition from) {
        return new Walk(from);
    }

    private final class Walk extends Members {
        /** Where a bzip2 stream can be entered, by the decoded bytes before that. The splitter reads ahead. */
        private final NavigableMap<Long, Bzip2Position> blocks = new TreeMap<>();

        private @Nullable ArchiveStream in;
        private @Nullable Splitter splitter;
        private @Nullable Piece piece;
        private boolean exhausted;

        Walk(ReadPosition from) {
            super(from);
        }

        @Override
        public List<IngestItem> step(Visitor visitor, boolean salvage) throws IOException {
            return super.step(
                    member -> Stream.concat(visitor.visit(member).stream(), requireNonNull(piece).notes().stream())
                            .toList(),
                    salvage);
        }

        @Override
        public @Nullable Member next() throws IOException {
            try {
                piece = exhausted ? null : (splitter == null ? begin() : splitter).next();
            } catch (Cutting.Uncuttable e) {
                throw TarmillException.usage(file.file().shown() + " " + e.getMessage() + ".");
            }
            boolean empty = piece != null && piece.size() == 0;
            return piece == null || empty ? null : piece.asMember(file.file().attributes());
        }

        @Override
        public void finish(Member member) throws IOException {
            long end = requireNonNull(splitter).offset();
            Map.Entry<Long, Bzip2Position> block = blocks.floorEntry(end);
            blocks.headMap(block == null ? 0 : block.getKey()).clear();
            int crc = requireNonNull(piece).crc();
            pass(MemberName.shown(member.path()), end, crc, crc, block == null ? reach.block() : block.getValue());
        }

        /** Past damage, nothing shows where a record begins. */
        @Override
        public IngestItem.Note recover(SourceDamage damage, @Nullable Member member) {
            exhausted = true;
            return new IngestItem.Note(
                    MemberNotes.Kind.LOST,
                    file.file().shown() + " " + damage.getMessage() + "; lost is all"
                            + (reach.members() == 0 ? " of it" : " after " + reach.last()));
        }

        @Override
        public List<IngestItem> closingNotes() {
            OptionalLong garbage =
                    exhausted ? OptionalLong.empty() : requireNonNull(in).trailingGarbage();
            return garbage.isEmpty()
                    ? List.of()
                    : List.of(new IngestItem.Note(
                            MemberNotes.Kind.TRAILER,
                            file.file().shown() + " has other bytes after its end, from byte "
                                    + Words.number(garbage.getAsLong()) + " on; they were ignored"));
        }

        @Override
        public void close() {
            IOUtils.closeQuietly(splitter, in);
        }

        /** The header is at the start, even if the parts go on from further in. */
        private Splitter begin() throws IOException {
            Splitter begun = new Splitter(open(ReadPosition.UNMARKED.reach()), name, split, options);
            splitter = begun;
            if (reach.members() > 0) {
                begun.skipTo(open(reach), reach.offset(), reach.members());
            }
            return begun;
        }

        private InputStream open(ReadPosition.Reach place) {
            IOUtils.closeQuietly(in);
            blocks.clear();
            ArchiveStream opened = ArchiveStream.at(place, file, compression, codecs, "file");
            in = opened;
            return new BulkInputStream() {
                @Override
                protected int readSome(byte[] into, int at, int length) {
                    int count = opened.read(into, at, length);
                    Optional.ofNullable(opened.block()).ifPresent(block -> blocks.put(block.decoded(), block));
                    if (count < 0 && compression == null) {
                        // Unlike an archive, a plain file does not show whether it is whole.
                        file.confirm(opened.offset());
                    }
                    return count;
                }
            };
        }
    }
}
