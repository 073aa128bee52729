package io.tarmill.source.listing;

import io.tarmill.store.fs.Globs;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Matches as a shell does: a part at a time, {@code **} for any folders, and no wildcard for a leading dot. */
final class Wildcards {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
    private static final String ANY_FOLDERS = "**";

    private final Storage storage;
    private final SymbolicLinks links;
    private final OwnFolders own;
    private final List<String> parts;
    private final List<Globs> matchers;
    private final Map<String, Storage.Item> found = new TreeMap<>();

    private Wildcards(Storage storage, SymbolicLinks links, OwnFolders own, String pattern) {
        this.own = own;
        this.links = links;
        this.storage = storage;
        parts = List.of(pattern.replaceFirst("(^|/)\\*\\*$", "$0/*").split("/+", -1));
        matchers = parts.stream().map(part -> new Globs(List.of(part))).toList();
    }

    static boolean occurIn(String text) {
        return WILDCARD.matcher(text).find();
    }

    /** All up to the last slash before the first wildcard or brace. */
    static String fixedFolder(String pattern) {
        Matcher wildcard = WILDCARD.matcher(pattern);
        return pattern.substring(
                0, pattern.lastIndexOf('/', wildcard.find() ? wildcard.start() : pattern.length()) + 1);
    }

    /** The files that match, in the order of their paths. */
    static List<Storage.Item> match(Storage storage, SymbolicLinks links, OwnFolders own, String pattern)
            throws IOException {
        Wildcards wildcards = new Wildcards(storage, links, own, pattern);
        wildcards.search("", 0);
        return List.copyOf(wildcards.found.values());
    }

    private void search(String folder, int part) throws IOException {
        if (parts.get(part).equals(ANY_FOLDERS)) {
            for (Storage.Item item : own.leaveOut(storage, links.list(folder))) {
                if (matches(
                        item.path()
                                .substring(folder.isEmpty() ? 0 : folder.length() + 1)
                                .split("/", -1),
                        0,
                        part)) {
                    add(item);
                }
            }
            return;
        }
        for (Storage.Item child : own.leaveOut(storage, storage.children(folder))) {
            if (!matches(SlashPaths.base(child.path()), part)) {
                continue;
            }
            if (part == parts.size() - 1) {
                add(child);
            } else if (links.target(child).kind() == Storage.Kind.FOLDER) {
                search(child.path(), part + 1);
            }
        }
    }

    private boolean matches(String[] names, int name, int part) {
        if (name == names.length || part == parts.size()) {
            return name == names.length && part == parts.size();
        }
        boolean any = parts.get(part).equals(ANY_FOLDERS);
        return (any && matches(names, name, part + 1))
                || (matches(names[name], part) && matches(names, name + 1, any ? part : part + 1));
    }

    private boolean matches(String name, int part) {
        return matchers.get(part).test(name) && (parts.get(part).startsWith(".") || !name.startsWith("."));
    }

    private void add(Storage.Item item) {
        found.put(item.path(), links.target(item));
    }
}
