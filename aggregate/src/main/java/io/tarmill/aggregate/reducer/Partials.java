package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.tarmill.aggregate.io.MeteredOutputStream;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.IOFunction;

/**
 * The stored partials of a job. Each is one file: a checksummed zstd stream for each reducer, then where each stream
 * ends, then a CRC32C of those numbers and the file's name.
 */
public record Partials(Storage storage, String folder, int sections) {
    private static final String SUFFIX = ".part";

    /** Partials that are missing or fail their checksum. They are a cache, so the cure is to make them again. */
    public static final class Unusable extends IOException {
        private static final long serialVersionUID = 1L;

        public final transient List<String> keys;

        public Unusable(List<String> keys) {
            super("the partial " + keys.get(0) + " is missing or damaged");
            this.keys = keys;
        }
    }

    public interface Section {
        void write(int section, OutputStream out) throws IOException;
    }

    public Set<String> list() throws IOException {
        return storage.children(folder).stream()
                .map(Storage.Item::path)
                .filter(path -> path.endsWith(SUFFIX))
                .map(path -> path.substring(folder.length() + 1, path.length() - SUFFIX.length()))
                .collect(Collectors.toCollection(HashSet::new));
    }

    public void delete(String key) throws IOException {
        storage.delete(path(key));
    }

    public void write(String key, Section content) throws IOException {
        // Not forced to disk: what a power cut spoils fails its checksum.
        try (Upload upload = storage.replaceLoosely(path(key))) {
            OutputStream buffered = new BufferedOutputStream(upload, 1 << 16);
            MeteredOutputStream stored = new MeteredOutputStream(buffered, MeteredOutputStream::checkInterrupt);
            ByteBuffer footer = ByteBuffer.allocate(footerSize());
            for (int section = 0; section < sections; section++) {
                try (OutputStream zstd = new ZstdOutputStreamNoFinalizer(stored, RecyclingBufferPool.INSTANCE)
                        .setLevel(1)
                        .setChecksum(true)) {
                    // The first byte makes sure that even an empty section is a frame.
                    zstd.write(0);
                    content.write(section, zstd);
                }
                footer.putLong(stored.size());
            }
            stored.write(footer.putInt(checksum(key, footer)).array());
            buffered.flush();
            upload.commit();
        }
    }

    /** Reads one reducer's sections. Damage may show as any failure, so after one each section is checked. */
    public <T> T read(List<String> keys, int section, IOFunction<List<Folding.Partial>, T> use) throws IOException {
        try {
            List<Folding.Partial> parts = new ArrayList<>();
            for (String key : keys) {
                parts.add(part(key, section));
            }
            return use.apply(parts);
        } catch (InterruptedIOException | CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            List<String> unusable = new ArrayList<>();
            for (String key : keys) {
                if (!isWhole(key, section)) {
                    unusable.add(key);
                }
            }
            if (unusable.isEmpty()) {
                throw e;
            }
            throw new Unusable(unusable);
        }
    }

    private boolean isWhole(String key, int section) throws IOException {
        try {
            AppendFolding.join(List.of(part(key, section)), OutputStream.nullOutputStream());
            return true;
        } catch (Unusable | NoSuchFileException | ZstdIOException | EOFException e) {
            return false;
        }
    }

    private Folding.Partial part(String key, int section) throws IOException {
        Optional<Storage.Item> item = storage.stat(path(key));
        if (item.isEmpty()) {
            // An NFS client may remember that a name was absent; listing the folder makes it ask again.
            storage.children(folder);
            item = storage.stat(path(key));
        }
        ByteBuffer footer = ByteBuffer.allocate(footerSize());
        long size = item.map(Storage.Item::size).orElse(0L);
        if (size < footerSize()) {
            throw new Unusable(List.of(key));
        }
        try (InputStream in = storage.read(path(key), size - footerSize(), footerSize())) {
            in.readNBytes(footer.array(), 0, footerSize());
        }
        if (footer.getInt(Long.BYTES * sections) != checksum(key, footer)) {
            throw new Unusable(List.of(key));
        }
        long from = section == 0 ? 0 : footer.getLong(Long.BYTES * (section - 1));
        long length = footer.getLong(Long.BYTES * section) - from;
        return () -> {
            InputStream in = new ZstdInputStreamNoFinalizer(storage.read(path(key), from, length));
            try {
                if (in.read() != 0) {
                    throw new Unusable(List.of(key));
                }
                return in;
            } catch (IOException e) {
                in.close();
                throw e;
            }
        };
    }

    private int checksum(String key, ByteBuffer footer) {
        CRC32C crc = new CRC32C();
        crc.update(key.getBytes(UTF_8));
        crc.update(footer.slice(0, Long.BYTES * sections));
        return (int) crc.getValue();
    }

    private int footerSize() {
        return Long.BYTES * sections + Integer.BYTES;
    }

    private String path(String key) {
        return folder + "/" + key + SUFFIX;
    }
}
