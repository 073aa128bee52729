package io.tarmill.store.catalog;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * Which values of a sample sheet can reach a program. It sees no others, so they are no part of a unit.
 *
 * @param command its words; empty if it is given whole rows whatever they say
 * @param patterns those of its outputs and checkpoints
 */
public record ColumnUse(String command, String patterns) {
    public static final ColumnUse ALL = new ColumnUse("", "");

    private static final Pattern PATH_OF_ROW = Pattern.compile("\\{[./]*}");
    private static final Pattern PATH_OF_MEMBER = Pattern.compile("\\{(\\*|\\d+[./]*)}");

    /** Whether the program is told of the files that hold the rows. A command without a placeholder is. */
    boolean takesFiles(Set<String> columns, boolean grouped) {
        return (grouped ? PATH_OF_MEMBER : PATH_OF_ROW).matcher(command).find()
                || columns.stream().noneMatch(column -> stands(column, command));
    }

    boolean names(String column) {
        return stands(column, command) || stands(column, patterns);
    }

    private static boolean stands(String column, String text) {
        String placeholder = "{" + column + "}";
        int at = text.indexOf(placeholder);
        while (at > 0 && text.charAt(at - 1) == '$') {
            at = text.indexOf(placeholder, at + 1);
        }
        return at >= 0;
    }
}
