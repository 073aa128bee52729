package io.tarmill.source.listing;

import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.StoredFile;
import io.tarmill.source.file.WebAddress;
import io.tarmill.source.file.WebClient;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.ThisHost;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Turns addresses into files. Each server is reached once, and only when a file on it is needed. */
public final class FileAddresses implements Closeable {
    private static final Pattern SERVER = Pattern.compile("(?!(?i)file:)[A-Za-z][A-Za-z0-9+.-]+://([^/]*)");

    private final SourceOptions options;
    private final Map<String, Storage> servers = new HashMap<>();
    private @Nullable WebClient web;

    public FileAddresses(SourceOptions options) {
        this.options = options;
    }

    static boolean hasScheme(String address) {
        return address.startsWith("file:/") || SERVER.matcher(address).lookingAt();
    }

    static WebAddress parse(String address) {
        // It is not shown, since a password in it cannot be told from the rest.
        return WebAddress.parse(address)
                .orElseThrow(() -> TarmillException.usage("a web address has no valid host and port."
                        + " In a password, write /, ? and # as %2F, %3F and %23."));
    }

    /** The file at an absolute address. Nothing is asked yet. */
    public SourceFile file(String address) {
        return locate(address).file();
    }

    Located locate(String address) {
        if (WebAddress.isOne(address)) {
            WebAddress named = parse(address);
            return locate(named, named);
        }
        String folder = address.substring(0, address.lastIndexOf('/') + 1);
        String name = address.substring(folder.length());
        return new Located(
                pathOfFolder(folder) + name,
                storeOf(folder),
                StoredFile.named(() -> folder(folder, address, options.conf()), name, folder));
    }

    Located locate(WebAddress address, WebAddress named) {
        String path = address.asPath();
        return new Located(
                path,
                path,
                path,
                address.lastingDigest(),
                address.exactDigest(),
                address.fingerprint() | 1,
                web().file(address, named));
    }

    /** The file that another machine means. Throws {@link SourceFailure} if this one does not have it. */
    public SourceFile open(SourceFile.Handle handle) {
        if (handle instanceof WebClient.Address remote) {
            if (!remote.onlyFrom().isEmpty() && !remote.onlyFrom().equals(ThisHost.NAME)) {
                throw SourceFailure.missing(remote.address().toString());
            }
            return web().file(remote.address(), remote.named());
        }
        StoredFile.Address stored = (StoredFile.Address) handle;
        String address = stored.place().location();
        String folder = address.substring(0, address.lastIndexOf('/') + 1);
        String name = address.substring(folder.length());
        Storage storage = SourceFailure.calling(
                address, () -> folder(folder, address, stored.place().conf()));
        if (!storage.describe(name).equals(address)) {
            throw SourceFailure.missing(address);
        }
        Storage.Item seen = stored.seen();
        if (seen == null) {
            return StoredFile.named(() -> storage, name, folder);
        }
        SourceFile file = StoredFile.listed(
                storage,
                new Storage.Item(
                        name,
                        seen.kind(),
                        seen.size(),
                        seen.modifiedMillis(),
                        seen.changedNanos(),
                        seen.identity(),
                        seen.runnable()),
                folder);
        file.confirm(seen.size());
        return file;
    }

    /** The files that a pattern with wildcards matches. */
    List<Supplier<Located>> match(String pattern, OwnFolders own, Predicate<String> isInput) throws IOException {
        String folder = Wildcards.fixedFolder(pattern);
        Storage storage = folder(folder, folder, options.conf());
        String path = pathOfFolder(folder);
        long store = storeOf(folder);
        SymbolicLinks links = new SymbolicLinks(storage);
        return links
                .withoutRepeats(Wildcards.match(storage, links, own, pattern.substring(folder.length())), isInput)
                .stream()
                .filter(item -> item.kind() == Storage.Kind.FILE || links.dangles(item))
                .<Supplier<Located>>map(item -> () -> new Located(path + item.path(), store, links.file(item, folder)))
                .toList();
    }

    /** Tells apart kinds of storage, whose buckets may have the same name. Never 0. */
    private static long storeOf(String folder) {
        String scheme = SERVER.matcher(folder).lookingAt() ? folder.substring(0, folder.indexOf(':')) : "";
        return scheme.matches("(?i)|s3[an]?") ? 1 : Hashes.of(scheme.toLowerCase(Locale.ROOT)) | 1;
    }

    /** As {@link Located#path}, with a slash at its end. */
    String pathOfFolder(String folder) {
        if (WebAddress.isOne(folder)) {
            return parse(folder).asPath();
        }
        Matcher server = SERVER.matcher(folder);
        boolean remote = server.lookingAt();
        String path = remote ? folder.substring(server.end()) : folder.replaceFirst("^file:(//[^/]*)?(?=/)", "");
        Deque<String> parts = new ArrayDeque<>();
        for (String part :
                ((remote || path.startsWith("/") ? "" : Path.of("").toAbsolutePath() + "/") + path).split("/", -1)) {
            if (part.equals("..")) {
                parts.pollLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part + "/");
            }
        }
        return (remote ? server.group(1).replaceFirst(".*@", "") : "") + "/" + String.join("", parts);
    }

    @Override
    public synchronized void close() {
        IOUtils.closeQuietly(web);
    }

    private synchronized WebClient web() {
        if (web == null) {
            web = Uncheck.get(() -> new WebClient(options.headers(), options.env(), options.retryTimes()));
        }
        return web;
    }

    /** The first contact with a server is about {@code wanted}, since a bucket may give objects but no listing. */
    private Storage folder(String folder, String wanted, Map<String, String> conf) throws IOException {
        Matcher server = SERVER.matcher(folder);
        if (!server.lookingAt()) {
            return Storage.at(folder.isEmpty() ? "." : folder, Map.of());
        }
        synchronized (servers) {
            Storage reached = servers.get(server.group());
            if (reached == null) {
                reached = Storage.at(wanted, conf);
                servers.put(server.group(), reached);
            }
            return reached.onSameServer(folder);
        }
    }
}
