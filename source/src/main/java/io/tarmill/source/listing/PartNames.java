package io.tarmill.source.listing;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Threads;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;

/** Makes parts of the files of a pattern or a list: each once, in order, named from the folder that all share. */
public final class PartNames {
    private PartNames() {}

    /** Names and keys start at the pattern's fixed folder, so that new matches change none. */
    static List<Part> ofPattern(List<Supplier<Located>> given, String fixed, SourceOptions options) throws IOException {
        List<Supplier<Located>> files = distinctAndNamed(given, options);
        boolean inside = !fixed.isEmpty()
                && files.stream()
                        .map(Supplier::get)
                        .allMatch(file ->
                                file.path().startsWith(fixed) && file.called().startsWith(fixed));
        return inside ? parts(files, fixed, file -> file.path().substring(fixed.length())) : fromSharedFolder(files);
    }

    /** Keys do not depend on the other lines, unless those differ only in a token. Names do. */
    static List<Part> ofList(List<Supplier<Located>> given, SourceOptions options) throws IOException {
        return fromSharedFolder(distinctAndNamed(given, options));
    }

    /** A list whose parts are made when they are asked for, since there may be millions. */
    public static List<Part> view(int size, IntFunction<Part> part) {
        return new AbstractList<>() {
            @Override
            public Part get(int index) {
                return part.apply(index);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    private static List<Supplier<Located>> distinctAndNamed(List<Supplier<Located>> given, SourceOptions options)
            throws IOException {
        LongTable addresses = new LongTable();
        List<Supplier<Located>> files = new ArrayList<>();
        List<Integer> nameless = new ArrayList<>();
        for (Supplier<Located> each : given) {
            Located file = each.get();
            long before = addresses.put(Hashes.of(file.path() + file.exactQuery()), file.fingerprint());
            if (before == 0) {
                if (file.file().lacksName() && nameless.size() < options.mostNamed()) {
                    nameless.add(files.size());
                }
                files.add(each);
            } else if (before != file.fingerprint()) {
                throw TarmillException.usage(file.file().shown() + " is given twice, with only another scheme or"
                        + " escape, so it is unclear whether that is one file or two. Give it once.");
            }
        }
        Threads.forEach("names", nameless.size(), options.atOnce(false), at -> {
            Located named = files.get(nameless.get(at)).get().named();
            files.set(nameless.get(at), () -> named);
        });
        return files;
    }

    private static List<Part> fromSharedFolder(List<Supplier<Located>> files) {
        String shared = files.stream()
                .map(file -> file.get().called())
                .reduce(StringUtils::getCommonPrefix)
                .orElse("");
        return parts(files, shared.substring(0, shared.lastIndexOf('/') + 1), Located::line);
    }

    private static List<Part> parts(List<Supplier<Located>> files, String folder, Function<Located, String> key) {
        LongTable keys = new LongTable();
        LongTable names = new LongTable();
        BitSet keyIsTaken = new BitSet();
        BitSet nameIsTaken = new BitSet();
        for (int index = 0; index < files.size(); index++) {
            Located file = files.get(index).get();
            keyIsTaken.set(index, keys.put(Hashes.of(file.path() + file.query()), 1) != 0);
            nameIsTaken.set(index, names.put(Hashes.of(file.called()), 1) != 0);
        }
        return view(files.size(), index -> {
            Located file = files.get(index).get();
            String name = file.called().substring(folder.length());
            String query = keyIsTaken.get(index) ? "?" + hex(file.exactQuery()) : file.query();
            String mark = file.called().equals(file.path()) ? query + "?00000000" : "?" + hex(file.path() + query);
            return new Part(
                    RawNames.escape(key.apply(file)) + query,
                    // get.csv as get~3fa9c2d1.csv
                    nameIsTaken.get(index)
                            ? name.replaceFirst("([^/.]*)([^/]*)$", "$1~" + mark.substring(1, 9) + "$2")
                            : name,
                    file.file(),
                    !file.file().problem().isEmpty());
        });
    }

    private static String hex(String text) {
        return HexFormat.of().toHexDigits(Hashes.of(text));
    }
}
