package io.tarmill.source.listing;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.SpanReader;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.StampedFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reaches the files that inputs in place lie in. Each server is reached once, and only when a file on it is needed. */
public final class SourceAccess implements InPlaceSources {
    private static final long serialVersionUID = 1L;

    /** The members of a group may lie in several archives. */
    private static final int FILES_KEPT = 4;

    private final Map<String, String> conf;
    private final List<String> headers;
    private final @Nullable Set<String> servers;
    private transient @Nullable Map<Boolean, FileAddresses> byHeaders;

    /**
     * @param conf Hadoop keys
     * @param servers those that the headers are meant for; null for all that had some when their files were taken in
     */
    public SourceAccess(Map<String, String> conf, List<String> headers, @Nullable Set<String> servers) {
        this.conf = Map.copyOf(conf);
        this.headers = List.copyOf(headers);
        this.servers = servers;
    }

    @Override
    public void check(StampedFile file) throws IOException {
        try (SpanReader reader = open(file)) {
            reader.check();
        } catch (SourceFailure failure) {
            throw explained(failure, file);
        }
    }

    @Override
    public Reader reader() {
        return new Reader() {
            private final Map<StampedFile, SpanReader> kept = new LinkedHashMap<>(FILES_KEPT, 0.75f, true);

            @Override
            public InPlace copy(InPlace input, OutputStream out) throws IOException {
                SpanReader reader = readerOf(input.file());
                try {
                    return reader.copy(input, out);
                } catch (SourceFailure failure) {
                    close();
                    throw explained(failure, input.file());
                } catch (UncheckedIOException e) {
                    throw requireNonNull(e.getCause());
                } catch (IOException e) {
                    throw new InPlaceFailure(InPlaceFailure.Reason.BAD_INPUT, input.file(), ExceptionText.ofMember(e));
                }
            }

            private SpanReader readerOf(StampedFile file) throws IOException {
                if (!kept.containsKey(file)) {
                    if (kept.size() == FILES_KEPT) {
                        IOUtils.close(kept.remove(kept.keySet().iterator().next()));
                    }
                    kept.put(file, open(file));
                }
                return requireNonNull(kept.get(file));
            }

            @Override
            public void close() {
                kept.values().forEach(SpanReader::close);
                kept.clear();
            }
        };
    }

    @Override
    public synchronized void close() {
        if (byHeaders != null) {
            byHeaders.values().forEach(FileAddresses::close);
            byHeaders = null;
        }
    }

    private SpanReader open(StampedFile file) throws InPlaceFailure {
        if (file.address().isEmpty()) {
            throw new InPlaceFailure(
                    InPlaceFailure.Reason.UNREADABLE,
                    file,
                    "a sample has left a file out, so it was never fetched. `tarmill ingest` with the source"
                            + " does that");
        }
        boolean sends = file.withHeaders()
                && (servers == null
                        || servers.stream().anyMatch(server -> file.address().startsWith(server + "/")));
        return new SpanReader(addresses(sends).file(file.address()), file);
    }

    private synchronized FileAddresses addresses(boolean withHeaders) {
        if (byHeaders == null) {
            byHeaders = new HashMap<>();
        }
        return byHeaders.computeIfAbsent(
                withHeaders, sent -> new FileAddresses(SourceOptions.reaching(conf, sent ? headers : List.of())));
    }

    private static InPlaceFailure explained(SourceFailure failure, StampedFile file) {
        return switch (failure.reason) {
            case CHANGED ->
                new InPlaceFailure(
                        InPlaceFailure.Reason.CHANGED,
                        file,
                        RawNames.escape(file.address()) + " has changed since it was taken in with --no-copy");
            case MISSING ->
                new InPlaceFailure(
                        InPlaceFailure.Reason.CHANGED,
                        file,
                        failure.getMessage() + ", and --no-copy has kept no copy of it");
            default -> new InPlaceFailure(InPlaceFailure.Reason.UNREADABLE, file, String.valueOf(failure.getMessage()));
        };
    }
}
