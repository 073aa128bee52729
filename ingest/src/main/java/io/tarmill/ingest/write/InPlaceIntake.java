package io.tarmill.ingest.write;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.MeasuringStream;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.StampedFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Leaves members where they lie. One that takes the name of an earlier input is read all the same, for its length and
 * checksum: by those a job finds that input's result again.
 */
final class InPlaceIntake {
    private final ReadingOptions options;
    private final CodecPool codecs;
    private final Catalog catalog;
    private final int storedBefore;
    private final MemberLoader loader;
    private final NameIndex names;

    InPlaceIntake(IngestContext context, int storedBefore, MemberLoader loader, NameIndex names) {
        options = context.options();
        codecs = context.codecs();
        catalog = context.catalog();
        this.storedBefore = storedBefore;
        this.loader = loader;
        this.names = names;
    }

    /** The member has a span in that file. */
    IngestItem.Entry leave(DraftInput draft, Member member, @Nullable Compression compression, StampedFile file)
            throws IOException {
        long size = compression == null ? member.size() : -1;
        if (size > options.maxFileSize()) {
            return MemberLoader.tooLarge(draft, options);
        }
        String suffix = compression == null ? "" : compression.suffix;
        InPlace place = new InPlace(file, requireNonNull(member.span()), suffix, options.maxFileSize(), size, -1);
        Input former = former(draft.name());
        if (former == null || (size >= 0 && former.size() >= 0 && size != former.size())) {
            return new IngestItem.Left(draft, place);
        }
        InPlace before = former.inPlace();
        if (before != null && before.version() == place.version()) {
            return new IngestItem.Left(draft, place.measured(before.size(), before.crc()));
        }
        IngestItem.Raw small = loader.ifSmall(draft, member, compression);
        return small == null ? measure(draft, place, member, compression) : new IngestItem.Unmeasured(small, place);
    }

    /** On a thread of the pool. */
    static IngestItem.Entry measure(IngestItem.Unmeasured item) {
        MeasuringStream out = new MeasuringStream(item.place(), OutputStream.nullOutputStream());
        Compression compression = item.raw().compression();
        try (InputStream in = item.raw().open()) {
            if (compression == null) {
                in.transferTo(out);
            } else {
                compression.decode(in, out);
            }
            return new IngestItem.Left(item.draft(), out.measured());
        } catch (IOException e) {
            return MemberLoader.undecodable(item.draft(), e);
        }
    }

    private IngestItem.Entry measure(DraftInput draft, InPlace place, Member member, @Nullable Compression compression)
            throws IOException {
        MeasuringStream out = new MeasuringStream(place, OutputStream.nullOutputStream());
        try (InputStream in = compression == null ? member.open() : compression.open(member.open(), codecs)) {
            in.transferTo(out);
            return new IngestItem.Left(draft, out.measured());
        } catch (IOException e) {
            return MemberLoader.undecodable(draft, compression, e);
        }
    }

    /** The last input of an earlier run with this name, if a job can have run on it. */
    private @Nullable Input former(String name) {
        int number = storedBefore == 0 ? 0 : names.lastWith(name);
        Input input = number == 0 || number > storedBefore ? null : catalog.get(number);
        return input != null && input.hasBytes() && !input.isUnfetched() ? input : null;
    }
}
