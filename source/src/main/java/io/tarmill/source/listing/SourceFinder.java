package io.tarmill.source.listing;

import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.CopiedPipe;
import io.tarmill.source.file.PipedFile;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.StoredFile;
import io.tarmill.source.file.WebAddress;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Upstream;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.text.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Works out what kind of source the user's words name, and lists it. It reaches the files for as long as it is open.
 */
public final class SourceFinder implements Closeable {
    private final SourceOptions options;
    private final InputStream stdin;
    private final ReadingOptions reading;
    private final boolean rows;
    private final OwnFolders own;
    private final MemberFilter filter;
    private final FileAddresses addresses;
    private @Nullable CopiedPipe copied;

    public SourceFinder(SourceOptions options, InputStream stdin, ReadingOptions reading, OwnFolders own) {
        this.own = own;
        this.reading = reading;
        rows = reading.cutting() instanceof Cutting.Rows;
        this.options = options;
        this.stdin = stdin;
        filter = new MemberFilter(reading);
        addresses = new FileAddresses(options);
    }

    public Source find(String given) throws IOException {
        if (given.equals(PipedFile.ADDRESS)) {
            return ofFile("stdin", new PipedFile("stdin", stdin), "");
        }
        List<String> words = Braces.expand(given);
        boolean braces = !words.equals(List.of(given));
        if (WebAddress.isOne(given) && !braces) {
            return ofFile(
                    WebAddress.withoutSecrets(given), addresses.locate(given).file(), given);
        }
        Optional<Source> literal = Optional.empty();
        try {
            literal = WebAddress.isOne(given) ? literal : ofStored(given);
        } catch (IOException e) {
            if (!braces) {
                throw e;
            }
        }
        if (literal.isEmpty() && !braces && (options.has(SourceOptions.Switch.LIST) || !Wildcards.occurIn(given))) {
            throw TarmillException.usage(given + " does not exist. Check the path of the source.");
        }
        return literal.isPresent() ? literal.get() : ofPattern(given, words);
    }

    @Override
    public void close() {
        addresses.close();
        IOUtils.closeQuietly(copied);
    }

    private Optional<Source> ofStored(String given) throws IOException {
        Storage storage = Storage.at(given, options.conf());
        Storage.Item found = storage.stat("").orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        return Optional.of(
                switch (found.kind()) {
                    case FILE -> ofFile(given, StoredFile.listed(storage, found, given), given);
                    case OTHER -> ofFile(given, new PipedFile(given, storage.read("", 0, Storage.TO_END)), "");
                    case FOLDER -> ofFolder(given, storage);
                });
    }

    /** {@code location} is empty for a pipe. */
    private Source ofFile(String shown, SourceFile file, String location) throws IOException {
        String address = MemberName.shown(file.address());
        String offered = file.lacksName() ? file.offeredName() : "";
        String called = file.isPipe() ? "stdin" : offered.isEmpty() ? Source.Kind.ARCHIVE.nameAt(address) : offered;
        if (options.sheet() != null) {
            try (BufferedFile table = new BufferedFile(file, reading.scratch())) {
                List<Part> parts = new SampleSheet(options.sheet(), shown, location, addresses)
                        .parts(table, called, reading, options.atOnce(false));
                return Source.of(Source.Kind.SHEET, shown, address, parts, -1);
            }
        } else if (options.has(SourceOptions.Switch.LIST)) {
            try (BufferedFile list = new BufferedFile(file, reading.scratch())) {
                List<Part> parts = PartNames.ofList(AddressList.read(list, location, addresses), options);
                return Source.of(Source.Kind.LIST, shown, address, parts, -1);
            }
        } else if (rows && !ArchiveFormats.isCalledTarOrZip(called)) {
            copied = file.isPipe() ? new CopiedPipe(new BufferedFile(file, reading.scratch())) : null;
            return Source.of(
                    Source.Kind.TABLE,
                    shown,
                    address,
                    List.of(new Part("table", called, copied == null ? file : copied, false)),
                    -1);
        } else if (!options.has(SourceOptions.Switch.AS_FILES)) {
            return Source.of(Source.Kind.ARCHIVE, shown, address, List.of(new Part("", called, file, false)), -1);
        } else if (file.isPipe()) {
            throw TarmillException.usage("--as-files needs a file with a name, and " + shown + " is a pipe.");
        }
        String name =
                offered.isEmpty() ? SlashPaths.base(addresses.locate(location).path()) : offered;
        return Source.of(
                Source.Kind.PATTERN, shown, address, List.of(new Part(RawNames.escape(name), name, file, false)), -1);
    }

    private Source ofFolder(String given, Storage storage) throws IOException {
        if (options.has(SourceOptions.Switch.LIST) || options.sheet() != null) {
            throw notOneFile(given);
        }
        own.refuse(given, storage);
        String folder = given.endsWith("/") ? given : given + "/";
        SymbolicLinks links = new SymbolicLinks(storage);
        List<Storage.Item> items = links.withoutRepeats(
                own.leaveOut(storage, links.list("")), path -> isInput(path, options.has(SourceOptions.Switch.NESTED)));
        List<Part> parts = PartNames.view(items.size(), index -> {
            Storage.Item item = items.get(index);
            return new Part(
                    MemberName.memberOf(item.path()),
                    item.path(),
                    links.file(item, folder),
                    item.kind() != Storage.Kind.FILE);
        });
        long bytes = items.stream().mapToLong(Storage.Item::size).sum();
        return Source.of(Source.Kind.FOLDER, given, MemberName.shown(storage.describe("")), parts, bytes);
    }

    private Source ofPattern(String given, List<String> words) throws IOException {
        String shown = WebAddress.withoutSecrets(given);
        if (options.has(SourceOptions.Switch.LIST) || options.sheet() != null) {
            throw notOneFile(shown);
        }
        List<Supplier<Located>> files = new ArrayList<>();
        List<String> unmatched = new ArrayList<>();
        for (String word : words) {
            if (WebAddress.isOne(word) || !Wildcards.occurIn(word)) {
                files.add(() -> addresses.locate(word));
            } else if (!files.addAll(
                    addresses.match(word, own, path -> isInput(path, !options.has(SourceOptions.Switch.AS_FILES))))) {
                unmatched.add(WebAddress.withoutSecrets(word));
            }
        }
        if (files.isEmpty()) {
            throw TarmillException.usage("no file matches " + shown + ". Check the pattern of the source.");
        }
        String folder = Wildcards.fixedFolder(given);
        List<Part> parts =
                PartNames.ofPattern(files, folder.endsWith("//") ? "" : addresses.pathOfFolder(folder), options);
        String address = shown.contains("://") || shown.startsWith("file:/")
                ? shown.replaceFirst("^file:", "") + (shown.equals(given) ? "" : WebAddress.lastingDigestOf(given))
                : Storage.at(given, Map.of()).describe("");
        boolean listed = parts.stream().allMatch(part -> part.file().isListed());
        long bytes = listed
                ? parts.stream().mapToLong(part -> part.file().version().size()).sum()
                : -1;
        String caveat = unmatched.isEmpty()
                ? ""
                : "no file matches " + unmatched.get(0)
                        + (unmatched.size() == 1
                                ? ""
                                : " or " + Words.count(unmatched.size() - 1, "other choice") + " in the braces");
        return new Source(Source.Kind.PATTERN, shown, MemberName.shown(address), parts, bytes, caveat, Upstream.DONE);
    }

    /** Whether a file is read, as far as its name tells. */
    private boolean isInput(String path, boolean opensArchives) {
        return filter.stores(filter.name("", "", path)) || (opensArchives && ArchiveFormats.isCalledTarOrZip(path));
    }

    private TarmillException notOneFile(String shown) {
        return TarmillException.usage(
                (options.sheet() == null ? "--list takes one file of addresses" : "a sample sheet is one table")
                        + ", and " + shown + " is not one file.");
    }
}
