package io.tarmill.pipeline.run;

import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.pack.PackReader;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Holds the braces of a program against the columns of the inputs that are rows, before any of them runs. */
final class ColumnCheck {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_.-]*");

    /** What awk programs have alone in braces. */
    private static final Set<String> AWK =
            Set.of("print", "printf", "next", "nextfile", "exit", "getline", "break", "continue");

    /** Between shorter names, one other letter is no sign of a slip. */
    private static final int SHORTEST_NEAR_MISS = 3;

    private final Program program;
    private final boolean sheet;

    /** The columns of each table, with an input that has them. Inputs that are no rows have none. */
    private final Map<Set<String>, String> tables = new LinkedHashMap<>();

    private final Set<String> columns = new LinkedHashSet<>();

    private ColumnCheck(Program program, boolean sheet) {
        this.sheet = sheet;
        this.program = program;
    }

    /** Refuses what is or may be a mistake. */
    static void require(Program program, Catalog catalog, Storage storage) throws IOException {
        boolean sheet = catalog.state().sheet();
        Optional<String> groupColumn = Optional.ofNullable(program.grouping()).flatMap(Grouping::column);
        if (groupColumn.isPresent() && !sheet && catalog.size() > 0) {
            throw TarmillException.usage(
                    "--group-by column: needs a table that was read as a sample sheet. Give it to `tarmill"
                            + " run` with --rows, or to `ingest` with --key, in a new workspace.");
        } else if (sheet && program.recipe().inMemory() && !catalog.rows().equals(catalog.counting())) {
            throw TarmillException.usage(
                    "--file-columns puts files into the program's directory, and --in-memory has none."
                            + " Leave out --in-memory: the function finds each path in its row.");
        } else if (catalog.rows().isEmpty()
                || (!sheet
                        && program.keys().stream().allMatch(String::isEmpty)
                        && program.parameters().isEmpty())) {
            return;
        }
        ColumnCheck check = new ColumnCheck(program, sheet);
        check.readColumns(catalog, new PackReader(storage));
        if (groupColumn.isPresent() && !check.columns.contains(groupColumn.get())) {
            throw TarmillException.usage("there is no column " + groupColumn.get() + " to group by. The columns are "
                    + String.join(", ", check.columns) + ".");
        }
        for (String name : program.parameters()) {
            if (check.columns.contains(name)) {
                throw TarmillException.usage("--param " + name + " is also a column. Rename one of them.");
            }
        }
        program.keys().stream()
                .filter(key -> !key.isEmpty() && !program.parameters().contains(key))
                .forEach(check::judge);
    }

    private void readColumns(Catalog catalog, PackReader packs) throws IOException {
        // The rows of a table have the same columns, unless they are objects with types.
        Set<String> alike = new HashSet<>();
        for (Iterator<Input> inputs = catalog.inputs().iterator(); inputs.hasNext(); ) {
            Input input = inputs.next();
            String table = input.row() && !sheet ? input.member() : "";
            if (input.extent() != null && (input.row() || !sheet) && !alike.contains(table)) {
                InputRow row = input.row() ? InputRow.of(packs.bytes(input.extent())) : new InputRow("", Map.of(), "");
                tables.putIfAbsent(Set.copyOf(row.columns().keySet()), input.name());
                columns.addAll(row.columns().keySet());
                if (row.types().isEmpty()) {
                    alike.add(table);
                }
            }
        }
    }

    private void judge(String key) {
        if (Placeholders.isBuiltIn(key) && columns.contains(key)) {
            throw TarmillException.usage(
                    "{" + key + "} is a placeholder of its own, and also a column. Rename the column.");
        } else if (columns.contains(key)) {
            requireValue(key);
            return;
        } else if (Placeholders.isBuiltIn(key) || AWK.contains(key.strip())) {
            return;
        }
        for (String column : columns) {
            if (isNearMiss(key, column)) {
                throw TarmillException.usage("there is no column {" + key + "}. Did you mean {" + column
                        + "}? If the braces are the program's own, put that text into a script.");
            }
        }
        if (NAME.matcher(key).matches()) {
            throw TarmillException.usage(
                    "there is no column {" + key + "}. The columns are " + String.join(", ", columns)
                            + ". If the braces are the program's own, put that text into a script.");
        }
    }

    private void requireValue(String column) {
        boolean manyAtOnce = program.batch() > 0 || program.recipe().kind() == Recipe.Kind.RESIDENT;
        Grouping grouping = program.grouping();
        if (sheet
                && grouping != null
                && !grouping.column().equals(Optional.of(column))
                && program.needsOneValueOf(column)) {
            throw TarmillException.usage("{" + column
                    + "} stands for a word for each row of a group, so it can be neither in a"
                    + " pattern nor a part of a word. Give it as a word of its own, or use --shell.");
        } else if ((grouping != null && !sheet)
                || (manyAtOnce && program.keysInCommand().contains(column))) {
            throw TarmillException.usage("{" + column
                    + "} has no one value where the program takes several rows. Have it read the rows,"
                    + " each of which is a JSON file.");
        }
        tables.forEach((own, input) -> {
            if (!own.contains(column)) {
                throw TarmillException.usage("{" + column + "} has no value for " + Words.printable(input)
                        + ", although other inputs have that column. Add it there, or leave those inputs out.");
            }
        });
    }

    /** Whether they differ only in case and punctuation, and by one slip of the finger at most. */
    private static boolean isNearMiss(String key, String column) {
        String typed = key.toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "");
        String meant = column.toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "");
        if (typed.equals(meant)) {
            return !typed.isEmpty() && !key.endsWith("--");
        } else if (!NAME.matcher(key.replace(' ', '_')).matches()
                || Math.min(typed.length(), meant.length()) < SHORTEST_NEAR_MISS) {
            return false;
        }
        int same = StringUtils.indexOfDifference(typed, meant);
        String a = StringUtils.reverse(typed.substring(same));
        String b = StringUtils.reverse(meant.substring(same));
        int sameEnd = StringUtils.indexOfDifference(a, b);
        a = a.substring(sameEnd);
        b = b.substring(sameEnd);
        return Math.max(a.length(), b.length()) == 1
                || (a.length() == 2 && StringUtils.reverse(a).equals(b));
    }
}
