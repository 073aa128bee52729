package io.tarmill.source.cut;

import static java.util.Objects.requireNonNull;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveStream;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.KnownFormats;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.archive.SourceNote;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.OptionalLong;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One plain or compressed file as an archive whose members are its pieces. So it is compared and resumed like one. */
public record SplitFile(
        BufferedFile file,
        String name,
        @Nullable Compression compression,
        Cutting.Split split,
        ReadingOptions options,
        CodecPool codecs)
        implements Archive {
    /** Refuses what cannot be cut. {@code start} is decompressed, and null if that fails. */
    public static Archive of(
            BufferedFile file,
            String name,
            @Nullable Compression compression,
            byte @Nullable [] start,
            Cutting.Split split,
            ReadingOptions options,
            CodecPool codecs) {
        String other = start == null ? "" : KnownFormats.unsplittable(start);
        if (!other.isEmpty()) {
            throw TarmillException.usage(file.file().shown() + " is " + other
                    + ", which --split cannot cut. Convert it to text in UTF-8, or take it whole with --as-files.");
        }
        String bare = compression == null ? name : name.replaceFirst("(?i)(?<=.)\\.(bz2|b?gz|xz|zstd?)$", "");
        try {
            if (file.size() > split.size() || split.count() > 0) {
                split.requireRecords(bare);
            }
        } catch (Cutting.Uncuttable e) {
            throw TarmillException.usage(file.file().shown() + " " + e.getMessage() + ".");
        }
        return new SplitFile(file, bare, compression, split, options, codecs);
    }

    @Override
    public Members open(ReadPosition from) {
        return new Walk(from);
    }

    @Override
    public String whyNotInPlace() {
        return Archive.whyNotInPlace(file, compression);
    }

    private final class Walk extends Members {
        private PieceSpans spans = new PieceSpans(0, compression);

        private @Nullable ArchiveStream in;
        private @Nullable Splitter splitter;
        private @Nullable Piece piece;
        private boolean exhausted;

        Walk(ReadPosition from) {
            super(from);
        }

        @Override
        protected List<SourceNote> memberNotes() {
            return requireNonNull(piece).notes();
        }

        @Override
        public @Nullable Member next() throws IOException {
            try {
                piece = exhausted ? null : (splitter == null ? begin() : splitter).next();
            } catch (Cutting.Uncuttable e) {
                throw TarmillException.usage(file.file().shown() + " " + e.getMessage() + ".");
            }
            boolean empty = piece != null && piece.size() == 0;
            return piece == null || empty
                    ? null
                    : spans.placed(piece).asMember(file.file().attributes());
        }

        @Override
        public void finish(Member member) throws IOException {
            long end = requireNonNull(splitter).offset();
            Bzip2Position block = spans.blockOf(end);
            int crc = requireNonNull(piece).crc();
            pass(MemberName.shown(member.path()), end, crc, crc, block == null ? reach.block() : block);
        }

        /** Past damage, nothing shows where a record begins. */
        @Override
        public SourceNote recover(SourceDamage damage, @Nullable Member member) {
            exhausted = true;
            return new SourceNote(
                    SourceNote.Kind.LOST,
                    file.file().shown() + " " + damage.getMessage() + "; lost is all"
                            + (reach.members() == 0 ? " of it" : " after " + reach.last()));
        }

        @Override
        public List<SourceNote> closingNotes() {
            OptionalLong garbage =
                    exhausted ? OptionalLong.empty() : requireNonNull(in).trailingGarbage();
            return garbage.isEmpty()
                    ? List.of()
                    : List.of(new SourceNote(
                            SourceNote.Kind.TRAILER,
                            file.file().shown() + " has other bytes after its end, from byte "
                                    + Words.number(garbage.getAsLong()) + " on; they were ignored"));
        }

        @Override
        public void close() {
            IOUtils.closeQuietly(splitter, in);
        }

        /** The header is at the start, even if the pieces go on from further in. */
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
            spans = new PieceSpans(0, compression);
            ArchiveStream opened = ArchiveStream.at(place, file, compression, codecs, "file");
            in = opened;
            return new BulkInputStream() {
                @Override
                protected int readSome(byte[] into, int at, int length) {
                    int count = opened.read(into, at, length);
                    spans.saw(opened.block());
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
