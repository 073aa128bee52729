package io.tarmill.source.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.source.decode.Compression;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a member is called.
 *
 * @param path its path within its archive, tidied, with bytes that are not UTF-8 as {@code %XX}
 * @param member what tells it from every other path of the source
 * @param name the input's name, unless that is taken
 * @param compression what its suffix says that it is to be decompressed from
 * @param problem why the name makes it a bad input, or empty
 * @param escapes whether the name leads out of its folder, or nowhere
 */
public record MemberName(
        String path, String member, String name, @Nullable Compression compression, String problem, boolean escapes) {
    /** Begins the scope of an added source, as no tidy path does. */
    public static final String ADDED = "//";

    /** Begins a member with bytes that are not UTF-8, since a raw byte and the same spelt %XX are different paths. */
    private static final String ESCAPED = "./";

    private static final int LONGEST_NAME = 4096;
    private static final int LONGEST_PART = 255;
    private static final String NAMELESS = "(no name)";

    /**
     * Names the member at {@code raw}.
     *
     * @param archive the key of its part
     * @param folder what its name begins with, or empty
     */
    public static MemberName of(String archive, String folder, String raw, Set<String> decompress) {
        String bare = bare(raw);
        String named = SlashPaths.join(folder, bare);
        if (isPlain(named)) {
            Compression compression = compressionOf(bare, decompress);
            String member = shorten(SlashPaths.join(archive, bare));
            return new MemberName(bare, member, withoutSuffix(named, compression), compression, "", false);
        }
        String tidy = tidy(raw);
        String path = shorten(RawNames.escape(tidy.isEmpty() ? NAMELESS : tidy));
        String member = memberOf(SlashPaths.join(archive, tidy));
        Compression compression = compressionOf(path, decompress);
        String name = SlashPaths.join(folder, withoutSuffix(path, compression));
        if (tidy.isEmpty() || ("/" + tidy + "/").contains("/../")) {
            String problem = tidy.isEmpty() ? "it has no name" : "its name has a '..' part";
            return new MemberName(path, member, name, compression, problem, true);
        }
        return new MemberName(path, member, name, compression, lengthProblem(name), false);
    }

    /** The {@link #member} for a tidy path. */
    public static String memberOf(String path) {
        return shorten(RawNames.escape(path).equals(path) ? path : ESCAPED + RawNames.escape(path.replace("%", "%25")));
    }

    /** The key of a part, or a member, in a source that has that scope. */
    public static String inScope(String scope, String key) {
        if (key.startsWith(ESCAPED)) {
            return ESCAPED + scope + "/" + key.substring(ESCAPED.length());
        }
        return key.isEmpty() ? scope : scope + "/" + key;
    }

    /** A member in the form in which it begins with the key of its archive. */
    public static String unescaped(String member) {
        return member.startsWith(ESCAPED) ? member.substring(ESCAPED.length()).replace("%25", "%") : member;
    }

    /** A member or a key, as messages show it. */
    public static String display(String member) {
        return member.startsWith(ADDED) ? member.substring(ADDED.length()) : member;
    }

    /** The same file, known by another member and name. */
    public MemberName as(String otherMember, String otherName) {
        return new MemberName(path, otherMember, otherName, compression, problem, escapes);
    }

    /** The spellings that {@code --include} and {@code --exclude} are tried on. */
    public boolean matches(Predicate<String> globs) {
        return globs.test(path)
                || globs.test(name)
                || globs.test(withoutSuffix(path, compression))
                || globs.test(member);
    }

    public boolean isMacCompanion() {
        return path.startsWith("._", path.lastIndexOf('/') + 1);
    }

    /** {@code a.txt} as the first, {@code a~2.txt} as the second, and so on. */
    public String variant(int nth) {
        if (nth == 1) {
            return name;
        }
        int dot = name.lastIndexOf('.');
        int at = dot > name.lastIndexOf('/') + 1 ? dot : name.length();
        return name.substring(0, at) + "~" + nth + name.substring(at);
    }

    public static String lengthProblem(String name) {
        if (name.length() <= LONGEST_PART / 3) {
            return "";
        }
        if (name.getBytes(UTF_8).length > LONGEST_NAME) {
            return "its name is longer than the limit of 4,096 bytes";
        }
        boolean fits = Arrays.stream(name.split("/", -1)).allMatch(part -> part.getBytes(UTF_8).length <= LONGEST_PART);
        return fits ? "" : "a part of its name is longer than the limit of 255 bytes";
    }

    /** Whether a {@link #member} belongs to the source that has this scope. */
    public static boolean isIn(String scope, String member) {
        String path = unescaped(member);
        return scope.isEmpty() ? !path.startsWith(ADDED) : path.startsWith(scope + "/");
    }

    /** A path as messages show it. */
    public static String shown(String raw) {
        String bare = bare(raw);
        return isPlain(bare) ? bare : shorten(RawNames.escape(tidy(raw)));
    }

    /** Without what tar usually adds: "./" in front, and a slash after a folder. */
    private static String bare(String raw) {
        String path = raw.startsWith("./") ? raw.substring(2) : raw;
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    /** True of most paths, which one look shows to need no tidying, escaping or measuring. */
    private static boolean isPlain(String raw) {
        // As if after a slash, which rules out an empty path and an absolute one.
        char before = '/';
        for (int i = 0; i < raw.length(); i++) {
            char c = raw.charAt(i);
            if (c > 127 || (c == '/' && (before == '/' || before == '.'))) {
                return false;
            }
            before = c;
        }
        return before != '/' && before != '.' && raw.length() <= LONGEST_PART;
    }

    private static String tidy(String raw) {
        String tidy = SlashPaths.tidy(raw);
        return tidy.startsWith("/") ? tidy.substring(1) : tidy;
    }

    /** A header may hold a name of 16 MiB, and the catalog is kept in memory. What is left is still over the limit. */
    private static String shorten(String path) {
        if (path.length() <= 4 * LONGEST_NAME) {
            return path;
        }
        return path.substring(0, path.offsetByCodePoints(0, LONGEST_NAME)) + "..."
                + UUID.nameUUIDFromBytes(path.getBytes(UTF_8));
    }

    private static @Nullable Compression compressionOf(String path, Set<String> decompress) {
        int dot = path.lastIndexOf('.');
        for (Compression kind : Compression.values()) {
            if (dot > 0
                    && dot + 1 + kind.suffix.length() == path.length()
                    && path.regionMatches(true, dot + 1, kind.suffix, 0, kind.suffix.length())
                    && decompress.contains(kind.suffix)) {
                // Without its suffix, ".bz2" or "...bz2" would be no file's name.
                return "..".startsWith(SlashPaths.base(path.substring(0, dot))) ? null : kind;
            }
        }
        return null;
    }

    private static String withoutSuffix(String path, @Nullable Compression compression) {
        return compression == null ? path : path.substring(0, path.lastIndexOf('.'));
    }
}
