package io.tarmill.store.workspace;

import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The shipped files of a job's programs. Each shipment is one stream, which is stored in segments that are named by
 * their content, so that versions share what they have in common.
 */
public final class StoredShipments {
    private static final String LIST = ".json";
    private static final String SEGMENTS = "content";

    private StoredShipments() {}

    /** Whether the shipment at this path is stored. */
    public static boolean has(Storage storage, String path) throws IOException {
        return storage.stat(path + LIST).isPresent() || storage.stat(path).isPresent();
    }

    /** Where the segment with this digest belongs. */
    public static String segment(String path, String digest) {
        return SlashPaths.parent(path) + "/" + SEGMENTS + "/" + digest;
    }

    /** Makes a shipment of segments that are stored. */
    public static void commit(Storage storage, String path, List<String> digests) throws IOException {
        storage.replace(path + LIST, Json.pretty(digests));
    }

    public static InputStream open(Storage storage, String path) throws IOException {
        Iterator<String> files = segments(storage, path).iterator();
        return new BulkInputStream() {
            private InputStream in = storage.read(files.next(), 0, Storage.TO_END);

            @Override
            protected int readSome(byte[] into, int at, int length) throws IOException {
                int count = in.read(into, at, length);
                while (count < 0 && files.hasNext()) {
                    in.close();
                    in = storage.read(files.next(), 0, Storage.TO_END);
                    count = in.read(into, at, length);
                }
                return count;
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }

    /** The files in a folder of shipments that the wanted ones do not need. No list comes after its segments. */
    public static List<Storage.Item> unneeded(Storage storage, String folder, Predicate<String> wanted)
            throws IOException {
        Set<String> needed = new HashSet<>();
        for (Storage.Item file : storage.children(folder)) {
            String path = file.path().replaceFirst(Pattern.quote(LIST) + "$", "");
            if (file.kind() == Storage.Kind.FILE && wanted.test(SlashPaths.base(path))) {
                needed.add(file.path());
                needed.addAll(segments(storage, path));
            }
        }
        return storage.walk(folder).stream()
                .filter(file -> !needed.contains(file.path()))
                .sorted(Comparator.comparing(file -> !file.path().endsWith(LIST)))
                .toList();
    }

    /** Before format 3, a shipment was one file. */
    private static List<String> segments(Storage storage, String path) throws IOException {
        return Json.read(storage, path + LIST, String[].class)
                .map(digests ->
                        Stream.of(digests).map(digest -> segment(path, digest)).toList())
                .orElse(List.of(path));
    }
}
