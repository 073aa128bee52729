package io.tarmill.store.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Which inputs belong together. The numbers of a job's groups follow from it, so its meaning must never change.
 *
 * @param by {@code stem}, {@code folder}, {@code column:NAME} or a regular expression
 * @param size the members of a whole group; 0 if groups may have any
 */
public record Grouping(String by, int size) implements Serializable {
    private static final String COLUMN = "column:";

    /** The column of a sample sheet whose value is the key; empty if the key comes from names. */
    public Optional<String> column() {
        return by.startsWith(COLUMN) ? Optional.of(by.substring(COLUMN.length())) : Optional.empty();
    }

    /** Gives a name's key, or empty if it has none. An expression that cannot be used is refused. */
    public UnaryOperator<String> keys() {
        if (column().isPresent()) {
            return name -> "";
        }
        return switch (by) {
            case "stem" -> Grouping::stem;
            case "folder" -> name -> name.contains("/") ? SlashPaths.parent(name) : ".";
            default -> {
                Pattern pattern = compile();
                yield name -> firstGroup(pattern.matcher(name));
            }
        };
    }

    private static String stem(String name) {
        int base = name.lastIndexOf('/') + 1;
        int dot = name.indexOf('.', base);
        return dot < 0 ? name : dot == base ? "" : name.substring(0, dot);
    }

    /** A key names the group's outputs in packs and exports, so it has to be a relative path. */
    private static String firstGroup(Matcher matcher) {
        String found = matcher.find() ? requireNonNullElse(matcher.group(1), "") : "";
        String key = SlashPaths.tidy("./" + found);
        return SlashPaths.staysInside(key) ? key : "";
    }

    private Pattern compile() {
        Pattern pattern;
        try {
            pattern = Pattern.compile(by, Pattern.DOTALL);
        } catch (PatternSyntaxException e) {
            throw TarmillException.usage(
                    "--group-by cannot use '" + by + "' (" + e.getDescription() + ": " + e.getPattern()
                            + "). Write it in the syntax of RE2, which has no look-around and no back references.");
        }
        if (pattern.groupCount() == 0) {
            throw TarmillException.usage(
                    "--group-by takes stem, folder, column:NAME, or a regular expression with the key in"
                            + " parentheses, as in '(.*)_R[12]'. '" + by + "' has none.");
        }
        return pattern;
    }
}
