package io.tarmill.ingest.write;

import io.tarmill.bzip2.Bzip2Exception;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.MeasuringStream;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.ZipMembers;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.decode.LateCopy;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a member's bytes from the source: a small one as it is, for the pool; a big one through all cores at once. Each
 * thread needs its own.
 */
public final class MemberLoader {

    private static final int SMALL = 4 << 20;
    private static final int SPOOLED_IN_MEMORY = 8 << 20;

    /** From this size on, a member whose size is known is written straight to a pack of its own. */
    private static final long OWN_PACK = 64L << 20;

    /** A zip's member that is stored in more bytes is inflated by the reading thread, which spares scratch. */
    private static final long ZIPPED_FOR_POOL = 64L << 20;

    private final ReadingOptions options;
    private final CodecPool codecs;
    private final Storage storage;
    private final Supplier<String> packNames;
    private final FrameSink sink;

    MemberLoader(ReadingOptions options, CodecPool codecs, Storage storage, Supplier<String> packNames) {
        this.options = options;
        this.codecs = codecs;
        this.storage = storage;
        this.packNames = packNames;
        sink = new FrameSink(codecs.pool(), codecs.window());
    }

    public IngestItem.Entry load(DraftInput draft, Member member, @Nullable Compression compression)
            throws IOException {
        if (member.stored() instanceof StoredBytes elsewhere) {
            return elsewhere.extent() == null
                    ? new IngestItem.Failed(draft, elsewhere.problem())
                    : new IngestItem.Placed(draft, elsewhere.extent(), elsewhere.trailer());
        }
        if (compression == null && member.size() > options.maxFileSize()) {
            return tooLarge(draft, options);
        }
        Member.Encoding encoding = member.encoding();
        IngestItem.Raw small = ifSmall(draft, member, compression);
        if (small != null) {
            return small;
        }
        if (compression == null && encoding != null && encoding.storedSize() <= ZIPPED_FOR_POOL) {
            return zipped(draft, member.body(), encoding);
        }
        if (compression == null && encoding == null && member.size() >= OWN_PACK) {
            return place(draft, member);
        }
        return spool(draft, member.open(), compression, SPOOLED_IN_MEMORY, () -> {});
    }

    /** Takes a member's bytes for the pool, unless they are many. */
    IngestItem.@Nullable Raw ifSmall(DraftInput draft, Member member, @Nullable Compression compression)
            throws IOException {
        Member.Encoding encoding = member.encoding();
        long stored = encoding == null ? member.size() : encoding.storedSize();
        if (member.size() < 0 || Math.max(stored, member.size()) > SMALL) {
            return null;
        }
        LateCopy bytes = new LateCopy(codecs.ring().take((int) stored));
        bytes.read(member.body());
        return new IngestItem.Raw(draft, bytes, compression, encoding);
    }

    /** Expands a member that looked small and was not. {@code meanwhile} runs after each frame. */
    public IngestItem.Entry expand(IngestItem.Raw raw, Runnable meanwhile) throws IOException {
        return spool(raw.draft(), raw.open(), raw.compression(), 1 << 18, meanwhile);
    }

    static IngestItem.Failed tooLarge(DraftInput draft, ReadingOptions options) {
        return new IngestItem.Failed(draft, MeasuringStream.tooLarge(options.maxFileSize()));
    }

    /** Whether an input lies where these options let it, and on the same side of {@code --max-file-size} as it did. */
    public static boolean fits(Input input, ReadingOptions options) {
        InPlace place = input.inPlace();
        if (place != null) {
            return !place.isFetched() || (options.inPlace() && place.limit() == options.maxFileSize());
        }
        return input.problem().contains(MeasuringStream.TOO_LARGE)
                ? input.problem().endsWith(MeasuringStream.tooLarge(options.maxFileSize()))
                : input.size() <= options.maxFileSize();
    }

    /** The bzip2 decoder names bad data as such; anything else from it is no fault of the member, and is thrown. */
    static IngestItem.Failed undecodable(DraftInput draft, @Nullable Compression compression, IOException e)
            throws IOException {
        if (e instanceof Cutting.Uncuttable) {
            return new IngestItem.Failed(draft, "it " + e.getMessage());
        } else if (compression == Compression.BZIP2
                && !(e instanceof Bzip2Exception)
                && !ZipMembers.isDamage(e)
                && !(e instanceof MeasuringStream.TooLarge)) {
            throw e;
        }
        return undecodable(draft, e);
    }

    static IngestItem.Failed undecodable(DraftInput draft, IOException e) {
        return new IngestItem.Failed(draft, ExceptionText.ofMember(e));
    }

    private IngestItem.Zipped zipped(DraftInput draft, InputStream stored, Member.Encoding encoding)
            throws IOException {
        Spool copy = options.newSpool(SMALL);
        try {
            stored.transferTo(copy);
            return new IngestItem.Zipped(draft, copy, encoding.decode(copy.open()));
        } catch (IOException | RuntimeException e) {
            copy.close();
            throw e;
        }
    }

    private IngestItem.Entry spool(
            DraftInput draft, InputStream stored, @Nullable Compression compression, int memory, Runnable meanwhile)
            throws IOException {
        Spool spool = options.newSpool(memory);
        sink.begin(
                frame -> {
                    spool.write(frame);
                    meanwhile.run();
                },
                options.maxFileSize());
        try (InputStream in = compression == null ? stored : compression.open(stored, codecs)) {
            sink.readFrom(in);
            return new IngestItem.Spooled(
                    draft,
                    spool,
                    sink.size(),
                    sink.finish(),
                    Compression.trailerOf(in).isPresent());
        } catch (FrameSink.TooLarge e) {
            spool.close();
            return tooLarge(draft, options);
        } catch (IOException e) {
            spool.close();
            return undecodable(draft, compression, e);
        } catch (RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    private IngestItem.Placed place(DraftInput draft, Member member) throws IOException {
        try (PackWriter pack = new PackWriter(storage, packNames.get())) {
            int[] crc = new int[1];
            Extent extent = pack.addLarge(draft.packPath(), member.size(), () -> crc[0], out -> {
                sink.begin(out::write, member.size());
                sink.readFrom(member.body());
                crc[0] = sink.finish();
            });
            pack.commit(new byte[0]);
            return new IngestItem.Placed(draft, extent, false);
        }
    }
}
