package io.tarmill.tables;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whether the last row of a table adds up the others. */
final class TotalsRow {
    private static final Pattern LABEL = Pattern.compile(
            "(?iu)((grand|sub)[ -]?)?(totals?|sum|summe|gesamt(summe)?|totale?s?|totaal|somme|suma|summa|итого|合计|合計)"
                    + "( \\(.*\\))?:?");

    private final Map<Integer, BigDecimal> sums = new HashMap<>();
    private long rows;

    /** Takes in a row that is not the last. */
    void add(TableRow row) throws BadOutput {
        rows++;
        for (int at = 0; at < row.width(); at++) {
            BigDecimal number = number(row, at);
            if (number != null) {
                sums.merge(at, number, BigDecimal::add);
            }
        }
    }

    /** It does if it is called so and has a column's sum. With only one sign of that, the table is refused. */
    boolean is(TableRow last, Dialect dialect, ReadOptions options) throws BadOutput {
        boolean addsUp = false;
        String label = "";
        for (int at = 0; at < last.width(); at++) {
            BigDecimal number = number(last, at);
            addsUp |= number != null
                    && number.signum() != 0
                    && number.compareTo(sums.getOrDefault(at, BigDecimal.ZERO)) == 0;
            label = label.isEmpty() ? last.cell(at) : label;
        }
        boolean called = rows > 0 && LABEL.matcher(label).matches();
        if (called && addsUp && rows > 1) {
            return true;
        } else if (called || (addsUp && rows > 1 && last.cell(0).isEmpty())) {
            throw new BadOutput(
                    last.line(),
                    BadOutput.quote(last.text(dialect)) + " is the last row, and may hold totals. Use "
                            + options.spelled("totals") + " to leave it out, or " + options.spelled("no-totals")
                            + " if it is data");
        }
        return false;
    }

    private static @Nullable BigDecimal number(TableRow row, int at) throws BadOutput {
        String cell = row.cell(at);
        return cell.length() <= Decimals.DIGITS_IN_A_LONG && cell.matches("-?[\\d.,]+")
                ? Decimals.parse(cell.replace(',', '.'), row.line())
                : null;
    }
}
