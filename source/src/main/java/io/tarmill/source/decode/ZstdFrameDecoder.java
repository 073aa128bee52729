package io.tarmill.source.decode;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.sun.management.OperatingSystemMXBean;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

/**
 * Decodes one zstd frame. Its window lies outside the heap and fills as the data comes, so a small file is read
 * whatever its header asks for. One that would take over half the machine's memory is refused before the system kills
 * the run.
 */
final class ZstdFrameDecoder extends BulkInputStream {
    /** No machine is asked about a window up to this size, which is the largest that zstd writes by default. */
    private static final long USUAL_WINDOW = 128 << 20;

    private final InputStream decoded;
    private final long window;
    private final LongSupplier memory;
    private long count;

    ZstdFrameDecoder(InputStream in) throws IOException {
        this(in, () -> Machine.MEMORY);
    }

    ZstdFrameDecoder(InputStream in, LongSupplier machineMemory) throws IOException {
        SingleZstdFrame frame = new SingleZstdFrame(in);
        window = frame.window();
        memory = machineMemory;
        decoded = new ZstdInputStreamNoFinalizer(frame).setLongMax(SingleZstdFrame.LARGEST_WINDOW_LOG);
    }

    @Override
    protected int readSome(byte[] into, int at, int length) throws IOException {
        if (Math.min(count, window) > USUAL_WINDOW && Math.min(count, window) > memory.getAsLong() / 2) {
            throw TarmillException.storage("the source has zstd data that was written with --long, and needs "
                    + Words.size(window) + " of memory beside the heap. This machine has "
                    + Words.size(memory.getAsLong())
                    + "; ingest it on one with at least " + Words.size(2 * window) + ".");
        }
        int read = decoded.read(into, at, length);
        count += Math.max(read, 0);
        return read;
    }

    @Override
    public void close() throws IOException {
        decoded.close();
    }

    /** Asking takes a while, and is seldom needed. */
    private static final class Machine {
        static final long MEMORY =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    }
}
