package io.tarmill.exec.program;

import io.tarmill.store.fs.SlashPaths;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A pattern for paths in a program's directory, with its placeholders filled in. A star in their values is no wildcard.
 */
public record PathPattern(List<String> pieces) {
    public static PathPattern of(String pattern, Placeholders unit) {
        return ofFilled(unit.path(pattern.replace('*', '\0')));
    }

    /** With its placeholders as they stand, so that it matches only what it would for any file. */
    public static PathPattern forAnyFile(String pattern) {
        return ofFilled(pattern.replace('*', '\0'));
    }

    private static PathPattern ofFilled(String withZeros) {
        String filled = SlashPaths.tidy(withZeros);
        return new PathPattern(filled.indexOf(0) < 0 ? List.of(filled) : List.of(filled.split("\0+", -1)));
    }

    public boolean hasStar() {
        return pieces.size() > 1;
    }

    /** All before the first star. */
    public String start() {
        return pieces.get(0);
    }

    public Predicate<String> matcher() {
        return Pattern.compile(pieces.stream().map(Pattern::quote).collect(Collectors.joining("[^/]*")))
                .asMatchPredicate();
    }

    /** Whether it matches a path, or a folder above it. */
    public boolean covers(String path) {
        return !path.isEmpty() && (matcher().test(path) || covers(SlashPaths.parent(path)));
    }

    public String text() {
        return String.join("*", pieces);
    }
}
