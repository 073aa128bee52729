package io.tarmill.source.listing;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.InnerArchives;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.archive.SourceNote;
import io.tarmill.source.cut.Piece;
import io.tarmill.source.cut.PieceSpans;
import io.tarmill.source.cut.Pieces;
import io.tarmill.source.cut.SplitFile;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/** A source, and what it is read with. */
public record SourceReading(
        Source source,
        SourceOptions sourceOptions,
        ReadingOptions options,
        MemberFilter filter,
        CodecPool codecs,
        ArchiveFormats formats,
        BooleanSupplier stopped) {
    public boolean has(SourceOptions.Switch option) {
        return sourceOptions.has(option);
    }

    /** Whether a part of this name gives inputs, if it is no archive. */
    public boolean wants(Part part, MemberName name) {
        return (!part.special() || !part.file().problem().isEmpty())
                && (filter.takes(name) || part.file().hasUnknownName())
                && !name.isMacCompanion();
    }

    public void throwIfStopped() {
        if (stopped.getAsBoolean()) {
            throw new CancellationException();
        }
    }

    public BufferedFile buffered(Part part) {
        return new BufferedFile(part.file(), options.scratch());
    }

    /** The one file of a source that must be an archive, unless it is to be split. */
    public Archive onlyArchive() throws IOException {
        Part part = source.onlyPart();
        BufferedFile file = buffered(part);
        return formats.require(
                file,
                part.name(),
                options.cutting() instanceof Cutting.Split split
                        ? (compression, start) ->
                                SplitFile.of(file, part.name(), compression, start, split, options, codecs)
                        : null);
    }

    /** The part as an archive, if this source opens it. */
    public Optional<Archive> asArchive(Part part, BufferedFile file) throws IOException {
        if (source.kind().opensArchives()) {
            return has(SourceOptions.Switch.AS_FILES) ? Optional.empty() : formats.find(file, part.name());
        }
        return mayOpen(part) ? Optional.of(new SingleFile(file, part.name())) : Optional.empty();
    }

    /** Whether only the part's bytes can tell if it gives inputs, whatever the filter says of its name. */
    public boolean mayOpen(Part part) {
        return source.kind().opensArchives()
                ? !has(SourceOptions.Switch.AS_FILES)
                : has(SourceOptions.Switch.NESTED) && ArchiveFormats.isCalledLikeOne(part.name());
    }

    /** The servers of its files that get the user's headers. */
    public Set<String> headerServers() {
        return source.parts().stream()
                .limit(sourceOptions.headers().isEmpty() ? 0 : Long.MAX_VALUE)
                .map(part -> part.file().headerServer())
                .filter(server -> !server.isEmpty())
                .collect(Collectors.toSet());
    }

    /** Names the members of an archive. {@code part} has its key in the workspace. */
    public Function<String, MemberName> names(Part part, Archive archive, String scope) {
        if (archive instanceof SingleFile) {
            return path ->
                    path.equals(part.name()) ? name(part, scope) : filter.name(scope, SlashPaths.base(scope), path);
        }
        return memberNames(part, scope);
    }

    /** The same for a tar or a zip. */
    public Function<String, MemberName> memberNames(Part part, String scope) {
        String name = source.kind().grows() ? part.folder() : SlashPaths.base(scope);
        return path -> filter.name(part.key(), name, path);
    }

    /** Names a part that is no archive. */
    public MemberName name(Part part, String scope) {
        MemberName name = filter.name(scope, SlashPaths.base(scope), part.name());
        return name.as(part.key(), name.variant(part.nth()));
    }

    /**
     * Cuts a member, and returns whether other bytes followed its compressed data. See {@link Pieces} for the failures.
     */
    public boolean cut(MemberName name, Member member, IOConsumer<Piece> taker) throws IOException {
        Compression compression = name.compression();
        PieceSpans spans = PieceSpans.of(member, compression);
        try (InputStream in = compression == null ? member.open() : compression.open(member.open(), codecs);
                Pieces pieces =
                        Pieces.of(spans.following(in), name.name(), source.kind() == Source.Kind.TABLE, options)) {
            for (Piece piece = pieces.next(); piece != null; piece = pieces.next()) {
                throwIfStopped();
                Uncheck.accept(taker, spans.placed(piece));
            }
            return Compression.trailerOf(in).isPresent();
        }
    }

    /** Gives the rows of a source that is one table, and refuses one that is none. */
    public void readTable(IOConsumer<Piece> rows) throws IOException {
        Part part = source.onlyPart();
        try (BufferedFile file = buffered(part);
                Members whole = new SingleFile(file, part.name()).open(ReadPosition.UNMARKED)) {
            file.peek(1).read();
            ArchiveFormats.refuseLoginPage(file);
            cut(name(part, ""), requireNonNull(whole.next()), rows);
        } catch (IOException e) {
            throw TarmillException.usage(source.given() + (e instanceof Cutting.Uncuttable ? " " : " cannot be read: ")
                    + ExceptionText.of(e) + ".");
        }
    }

    /** With {@code --nested}, the visitor gets the members of inner archives in place of those. */
    public <T> Members.Visitor<T> opening(
            Members.Visitor<T> visitor,
            Function<SourceNote, T> noted,
            InnerArchives.Sender<T> sender,
            long alreadySent) {
        return has(SourceOptions.Switch.NESTED)
                ? new InnerArchives<>(formats, options.scratch(), visitor, noted, sender, alreadySent)
                : visitor;
    }
}
