package io.tarmill.tables;

import io.tarmill.tables.ReadOptions.Choice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Finds the names of the columns in the first rows of a table, and refuses where the rows do not bear them out. */
final class TableHeader {

    private static final Pattern OTHER_JSON = Pattern.compile("\\s*(\\{|\\[\\s*($|[\\[\"]|-?[\\d.]+]?$))");
    private static final Pattern REMARK = Pattern.compile("#[\\s#]");

    /** A number, a date or a time, in any country's spelling. */
    private static final Pattern FIGURE = Pattern.compile("[-+]?\\.?\\d[-+\\d.,:/ ]*+(?:[eEDT][-+\\d:.]++Z?)?");

    private static final String DIGITS = "0123456789";
    private static final Pattern YEAR = Pattern.compile("(?:1[89]|2[01])\\d\\d");

    /**
     * What was found.
     *
     * @param names one for each field; an empty one after the first is no column
     * @param guessed whether nothing in this table speaks for or against its first row being names
     * @param rows those of the first rows that hold data
     */
    record Found(List<String> names, boolean guessed, List<TableRow> rows) {}

    private final Dialect dialect;
    private final ReadOptions options;

    private List<TableRow> rows;

    TableHeader(List<TableRow> first, Dialect dialect, ReadOptions options) {
        rows = first;
        this.dialect = dialect;
        this.options = options;
    }

    Found find() throws BadOutput {
        rows = rows.subList(comments(), rows.size());
        if (rows.isEmpty()) {
            return new Found(List.of(), false, rows);
        }
        TableRow head = rows.get(0);
        if (options.header() == Choice.NO) {
            checkSeparator(head);
            List<String> numbered = IntStream.rangeClosed(1, head.width())
                    .mapToObj(number -> "column" + number)
                    .toList();
            return new Found(options.columns().isEmpty() ? numbered : options.columns(), false, rows);
        }
        List<String> names = new ArrayList<>();
        boolean numbers = options.header() == Choice.UNSAID;
        for (int at = 0; at < head.width(); at++) {
            names.add(head.cell(at));
            numbers = numbers && Decimals.isNumber(head.cell(at));
        }
        if (numbers) {
            throw new BadOutput(head.line(), "the first row holds only numbers. " + options.headerOrNot());
        } else if (OTHER_JSON.matcher(head.cells()[0]).lookingAt()) {
            throw new BadOutput(head.line(), "this is neither a table nor flat JSON objects; try the reducer jsonl");
        }
        boolean rowNames = hasRowNames(head);
        if (rowNames) {
            names.add(0, "");
        } else {
            refuseTitle(head);
        }
        checkSeparator(head);
        boolean guessed = options.header() == Choice.UNSAID && !names.get(0).isEmpty() && !isConfirmed(head);
        return new Found(names, guessed, rows.subList(Math.min(options.headerRows(), rows.size()), rows.size()));
    }

    /** How many rows are comments. "#CHROM" begins a header, and so may the "# x,y" of NumPy. */
    private int comments() {
        int marked = 0;
        while (marked < rows.size() && rows.get(marked).cells()[0].startsWith("#")) {
            marked++;
        }
        for (int at = 0; at < marked; at++) {
            int width = rows.get(Math.min(marked, rows.size() - 1)).width();
            TableRow row = rows.get(at);
            boolean apart = row.cell(0).equals("#") && dialect.separator().equals(" ");
            if (!apart && !REMARK.matcher(row.cells()[0]).lookingAt()) {
                if (row.filled() > 1 || (width == 1 && !row.cell(0).equals("#"))) {
                    return at;
                }
            } else if (at == marked - 1 && options.header() != Choice.NO) {
                if (apart && row.width() > width) {
                    rows.set(at, new TableRow(row.line(), Arrays.copyOfRange(row.cells(), 1, row.width())));
                }
                if (rows.get(at).filled() == width
                        && !row.cell(0).startsWith("##")
                        && !dialect.prose()
                        && !standsOverFigures(at + 1)) {
                    return at;
                }
            }
        }
        return marked;
    }

    /** R leaves the row names out of the header. A title, or a separator in a value, also makes the rows longer. */
    private boolean hasRowNames(TableRow head) throws BadOutput {
        List<TableRow> data = rows.subList(1, rows.size());
        if (data.isEmpty()
                || data.get(0).width() != head.width() + 1
                || head.cell(0).isEmpty()
                || dialect.prose()
                || standsOverFigures(1)
                || data.stream().anyMatch(row -> row.width() != head.width() + 1)
                || data.stream().allMatch(row -> row.filled() < row.width())
                || data.stream().map(row -> row.cell(0)).distinct().count() < data.size()) {
            return false;
        }
        boolean likeR = dialect.quotedNames() || dialect.separator().equals("\t");
        if (options.header() == Choice.YES
                || (likeR && (head.width() > 1 || data.get(0).cell(0).equals("1")))) {
            return true;
        } else if (!dialect.quotedNames() && (data.size() < 2 || (head.width() == 1 && isNames(data.get(0))))) {
            return false;
        }
        throw refusal(
                head,
                "is a header that is one field short. Use " + options.spelled("header")
                        + " if the first column holds row names, as R writes them;"
                        + " else quote the values that hold the separator");
    }

    private void refuseTitle(TableRow head) throws BadOutput {
        int filled = head.filled();
        for (int at = 1; at < rows.size(); at++) {
            TableRow row = rows.get(at);
            boolean fits = row.filled() <= filled && (row.width() == head.width() || row.width() == filled);
            boolean begins = at + 1 < rows.size() ? rows.get(at + 1).width() == row.width() : filled == 1;
            if (fits
                    ? at == 1 && dialect.prose() && options.header() == Choice.UNSAID && standsOverFigures(1)
                    : begins && row.filled() > 1 && isNames(row)) {
                throw new BadOutput(
                        head.line(),
                        BadOutput.quote(head.text(dialect)) + " seems to be a title above the header in line "
                                + row.line() + ". Use " + options.spelled("skip=" + (row.line() - 1))
                                + ", or leave out all above the header");
            }
        }
    }

    private void checkSeparator(TableRow head) throws BadOutput {
        if (!dialect.rival().isEmpty()) {
            throw refusal(
                    head,
                    "may be split at " + dialect.separator() + " or at " + dialect.rival()
                            + " like all rows. Use " + options.spelled("sep=" + dialect.separator()) + " or "
                            + options.spelled("sep=" + dialect.rival()));
        } else if (options.separator().isEmpty()
                && head.width() == 1
                && !dialect.quotedNames()
                && rows.stream().allMatch(row -> row.width() == 1 && row.cell(0).matches("(?s).*[ \t].*"))) {
            throw refusal(
                    head,
                    "has spaces like all rows. Use " + options.spelled("sep=space") + " to split them, or "
                            + options.spelled("sep=,") + " if there is one column");
        }
    }

    /** Whether the rows speak for the header. If they speak against it, the table is refused. */
    private boolean isConfirmed(TableRow head) throws BadOutput {
        TableRow below = rows.size() > 1 ? rows.get(1) : new TableRow(0, new String[0]);
        boolean confirmed = head.cell(0).startsWith("#");
        boolean figures = false;
        int years = 0;
        int overYears = 0;
        for (int at = 0; at < head.width(); at++) {
            if (!isFigure(head.cell(at))) {
                confirmed = confirmed || (isFigure(below.cell(at)) && isWord(head.cell(at)));
            } else if (YEAR.matcher(head.cell(at)).matches()) {
                years++;
                overYears += YEAR.matcher(below.cell(at)).matches() ? 1 : 0;
            } else {
                figures = true;
            }
        }
        if (!confirmed && (figures || (years > 0 && years == overYears) || isLikeTheRest(head))) {
            throw refusal(head, "is the first row, and looks like data. " + options.headerOrNot());
        } else if (!confirmed && standsOverFigures(1)) {
            throw refusal(
                    below,
                    "is the second row, and looks like names or units. Use " + options.spelled("header-rows=2")
                            + " to pass over it, or " + options.spelled("header") + " if it is data");
        }
        return confirmed;
    }

    /** Whether one of its words comes again in its column, or is numbered as all others there are. */
    private boolean isLikeTheRest(TableRow head) {
        List<TableRow> rest = rows.subList(1, rows.size());
        return IntStream.range(0, head.width()).anyMatch(at -> {
            String word = head.cell(at);
            String stem = StringUtils.stripEnd(word, DIGITS);
            return isWord(word)
                    && !isFigure(word)
                    && (rest.stream().anyMatch(row -> row.cell(at).equals(word))
                            || (!stem.equals(word)
                                    && !rest.isEmpty()
                                    && rest.stream()
                                            .allMatch(row -> StringUtils.stripEnd(row.cell(at), DIGITS)
                                                    .equals(stem))));
        });
    }

    /** Whether a row holds no figure, and has a word in a column whose later rows are all figures. */
    private boolean standsOverFigures(int index) {
        if (index + 1 >= rows.size()) {
            return false;
        }
        TableRow row = rows.get(index);
        List<TableRow> later = rows.subList(index + 1, rows.size());
        return IntStream.range(0, row.width()).noneMatch(at -> isFigure(row.cell(at)))
                && IntStream.range(0, row.width())
                        .anyMatch(at ->
                                later.stream().allMatch(other -> isFigure(other.cell(at))) && isWord(row.cell(at)));
    }

    private static boolean isNames(TableRow row) {
        return IntStream.range(0, row.width())
                .mapToObj(row::cell)
                .allMatch(cell -> !isFigure(cell) || YEAR.matcher(cell).matches());
    }

    private static boolean isFigure(String cell) {
        return !cell.isEmpty() && cell.charAt(0) <= '9' && FIGURE.matcher(cell).matches();
    }

    private static boolean isWord(String cell) {
        return !cell.isEmpty() && !Decimals.isMissing(cell);
    }

    private BadOutput refusal(TableRow row, String why) {
        return new BadOutput(row.line(), BadOutput.quote(row.text(dialect)) + " " + why);
    }
}
