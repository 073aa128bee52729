package io.tarmill.ingest.write;

import io.tarmill.bzip2.Bzip2;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.pack.Frame;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;

/** The pool's work on a batch of small members: decompresses them, and compresses them into frames. */
final class BatchFramer {
    /** A member that expands beyond this is left as it is, to be decoded by all cores. */
    private static final long MOST_EXPANDED = 32L << 20;

    /** Once a batch has made so much, the rest of it is left too, which bounds its memory. */
    private static final int MOST_MADE = 8 << 20;

    private static final ThreadLocal<Frame.Builder> FRAME = ThreadLocal.withInitial(Frame.Builder::new);
    private static final ThreadLocal<FrameSink> SINK = ThreadLocal.withInitial(() -> new FrameSink(Runnable::run, 0));

    private final ReadingOptions options;
    private final CodecPool codecs;
    private final Frame.Builder frame = FRAME.get();
    private final List<IngestItem> done = new ArrayList<>();
    private final List<IngestItem> inFrame = new ArrayList<>();
    private long made;

    private BatchFramer(ReadingOptions options, CodecPool codecs) {
        this.options = options;
        this.codecs = codecs;
    }

    /** The same items in the same order, with the raw ones framed. */
    static List<IngestItem> frame(List<IngestItem> items, ReadingOptions options, CodecPool codecs) {
        BatchFramer framer = new BatchFramer(options, codecs);
        items.forEach(framer::add);
        framer.closeFrame();
        return framer.done;
    }

    private void add(IngestItem given) {
        if (given instanceof IngestItem.Unmeasured unmeasured) {
            inFrame.add(InPlaceIntake.measure(unmeasured));
            return;
        }
        IngestItem item = given instanceof IngestItem.Raw raw
                ? convert(raw)
                : given instanceof IngestItem.Zipped zipped ? inflate(zipped) : given;
        if (item instanceof IngestItem.Raw || item instanceof IngestItem.Spooled || item instanceof IngestItem.Placed) {
            closeFrame();
            done.add(item);
            return;
        }
        if (item instanceof IngestItem.Link link && !options.inPlace()) {
            frame.addHardLink(link.draft().packPath(), link.target().packPath());
        }
        inFrame.add(item);
        if (frame.size() >= Frame.TARGET_SIZE) {
            closeFrame();
        }
    }

    private IngestItem convert(IngestItem.Raw raw) {
        DraftInput draft = raw.draft();
        if (raw.compression() == null && raw.encoding() == null && raw.bytes().size() <= Frame.TARGET_SIZE) {
            frame.add(
                    draft.packPath(),
                    raw.bytes().settled(),
                    raw.bytes().start(),
                    raw.bytes().size());
            return new IngestItem.InFrame(draft, false);
        }
        return made > MOST_MADE
                ? raw
                : expand(raw, MOST_EXPANDED, sink -> decode(raw, sink).isPresent());
    }

    private IngestItem inflate(IngestItem.Zipped zipped) {
        try {
            return expand(zipped, Long.MAX_VALUE, sink -> {
                sink.readFrom(zipped.expanded());
                return false;
            });
        } finally {
            IOUtils.closeQuietly(zipped.expanded(), zipped.stored());
        }
    }

    /** Gives the entry back if it has more than {@code most} bytes. The decoder says whether a trailer followed. */
    private IngestItem expand(IngestItem.Entry entry, long most, IOFunction<FrameSink, Boolean> decoder) {
        DraftInput draft = entry.draft();
        Spool spool = options.newSpool(MOST_MADE);
        FrameSink sink = SINK.get();
        sink.begin(spool::write, Math.min(options.maxFileSize(), most));
        try {
            boolean trailer = decoder.apply(sink);
            if (sink.moveTo(frame, draft.packPath())) {
                return new IngestItem.InFrame(draft, trailer);
            }
            IngestItem.Spooled spooled = new IngestItem.Spooled(draft, spool, sink.size(), sink.finish(), trailer);
            made += spool.size();
            return spooled;
        } catch (FrameSink.TooLarge e) {
            spool.close();
            return sink.size() > options.maxFileSize() ? MemberLoader.tooLarge(draft, options) : entry;
        } catch (IOException e) {
            spool.close();
            return MemberLoader.undecodable(draft, e);
        }
    }

    /** Returns where other bytes follow the last stream. */
    private OptionalLong decode(IngestItem.Raw raw, FrameSink sink) throws IOException {
        Compression compression = raw.compression();
        try (InputStream stored = raw.open()) {
            if (compression == Compression.BZIP2) {
                return Bzip2.decodeToGarbage(stored, sink);
            }
            try (InputStream in = compression == null ? stored : compression.open(stored, codecs)) {
                sink.readFrom(in);
                return Compression.trailerOf(in);
            }
        }
    }

    private void closeFrame() {
        if (frame.size() == 0) {
            done.addAll(inFrame);
        } else {
            Frame built = frame.build();
            made += built.compressed().remaining();
            done.add(new IngestItem.Framed(built, List.copyOf(inFrame)));
        }
        inFrame.clear();
    }
}
