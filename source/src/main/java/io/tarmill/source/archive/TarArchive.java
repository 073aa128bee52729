package io.tarmill.source.archive;

import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import org.jspecify.annotations.Nullable;

/** A tar, compressed or not. */
record TarArchive(BufferedFile file, @Nullable Compression compression, CodecPool codecs) implements Archive {
    @Override
    public Members open(ReadPosition from) {
        ArchiveStream in =
                from.headersOnly() && compression == null && file.file().seeks()
                        ? ArchiveStream.jumping(from.reach(), file, codecs)
                        : ArchiveStream.at(from.reach(), file, compression, codecs, "tar");
        return new TarMembers(in, file.file().shown(), from);
    }

    @Override
    public String whyNotInPlace() {
        return Archive.whyNotInPlace(file, compression);
    }

    @Override
    public boolean hasBodiesToPass() {
        return compression == null && whyNotInPlace().isEmpty();
    }

    @Override
    public boolean divides() {
        return (compression == null || compression == Compression.BZIP2)
                && file.file().seeks();
    }

    @Override
    public Stretch.Cutter cutter() {
        return TarStretch.cutter(file.size(), compression != null);
    }
}
