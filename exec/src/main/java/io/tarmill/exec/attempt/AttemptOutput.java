package io.tarmill.exec.attempt;

import io.tarmill.store.fs.Spool;
import io.tarmill.store.result.OutputKind;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One output of a successful attempt.
 *
 * @param path the relative path at which it was written; null for stdout and for a returned value
 * @param types what the bytes of a returned value leave unsaid, as JSON; or empty
 */
public record AttemptOutput(
        String name, @Nullable String path, OutputKind kind, long size, IOSupplier<InputStream> source, String types) {
    public AttemptOutput(String name, @Nullable String path, long size, IOSupplier<InputStream> source) {
        this(name, path, OutputKind.FILE, size, source, "");
    }

    public static AttemptOutput ofFolder(String name, String path) {
        return new AttemptOutput(name, path, OutputKind.FOLDER, 0, InputStream::nullInputStream, "");
    }

    public static AttemptOutput of(String name, @Nullable String path, Spool spool) {
        return new AttemptOutput(name, path, spool.size(), spool::open);
    }

    public InputStream open() throws IOException {
        return source.get();
    }
}
