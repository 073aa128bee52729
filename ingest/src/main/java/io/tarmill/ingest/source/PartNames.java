package io.tarmill.ingest.source;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.RawNames;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;

/** Makes parts of the files of a pattern or a list: each once, in order, named from the folder that all share. */
final class PartNames {
    private PartNames() {}

    /** Names and keys start at the pattern's fixed folder, so that new matches change none. */
    static List<Part> ofPattern(List<Supplier<Located>> files, String fixed) {
        boolean inside = !fixed.isEmpty()
                && files.stream().allMatch(file -> file.get().path().startsWith(fixed));
        return inside ? parts(files, fixed, file -> file.path().substring(fixed.length())) : ofList(files);
    }

    /** Keys do not depend on the other lines, but names do. */
    static List<Part> ofList(List<Supplier<Located>> files) {
        String shared = files.stream()
                .map(file -> file.get().path())
                .reduce(StringUtils::getCommonPrefix)
                .orElse("");
        return parts(files, shared.substring(0, shared.lastIndexOf('/') + 1), Located::line);
    }

    /** A list whose parts are made when they are asked for, since there may be millions. */
    static List<Part> view(int size, IntFunction<Part> part) {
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

    private static List<Part> parts(List<Supplier<Located>> files, String folder, Function<Located, String> key) {
        LongTable addresses = new LongTable();
        LongTable paths = new LongTable();
        List<Supplier<Located>> distinct = new ArrayList<>();
        BitSet pathIsTaken = new BitSet();
        for (Supplier<Located> each : files) {
            Located file = each.get();
            long before = addresses.put(Hashes.of(file.path() + file.query()), file.fingerprint());
            if (before == 0) {
                pathIsTaken.set(distinct.size(), paths.put(Hashes.of(file.path()), 1) != 0);
                distinct.add(each);
            } else if (before != file.fingerprint()) {
                throw TarmillException.usage(file.file().shown() + " is given twice, with only another signature,"
                        + " token, scheme or escape, so it is unclear whether that is one file or two. Give it once.");
            }
        }
        return view(distinct.size(), index -> {
            Located file = distinct.get(index).get();
            String name = file.path().substring(folder.length());
            String stem = RawNames.escape(key.apply(file));
            return new Part(
                    stem + file.query(),
                    pathIsTaken.get(index) ? marked(name, file.query()) : name,
                    file.file(),
                    !file.file().problem().isEmpty());
        });
    }

    /** {@code get.csv} as {@code get~3fa9c2d1.csv}. */
    private static String marked(String name, String query) {
        return name.replaceFirst("([^/.]*)([^/]*)$", "$1~" + (query + "?00000000").substring(1, 9) + "$2");
    }
}
