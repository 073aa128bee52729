package io.tarmill.aggregate.reducer;

import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.tables.Decimals;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;

/** What is known of one key's numbers. All of it is exact, so the order of adding cannot show. */
public sealed interface KeyTally {
    /** Adds a tally of the same kind. */
    void add(KeyTally other);

    void writeTo(WireOut out) throws IOException;

    /** The fields after the key. */
    String print();

    /** Roughly the bytes that it holds beyond those of a tally of small numbers. */
    int extraBytes();

    final class Sum implements KeyTally {
        private BigDecimal total;

        Sum(BigDecimal value) {
            total = value;
        }

        @Override
        public void add(KeyTally other) {
            total = total.add(((Sum) other).total);
        }

        @Override
        public void writeTo(WireOut out) throws IOException {
            out.decimal(total);
        }

        @Override
        public String print() {
            return Decimals.print(total);
        }

        @Override
        public int extraBytes() {
            return total.precision() / 2;
        }
    }

    final class Stats implements KeyTally {
        public static final String HEADER = "key\tcount\tsum\tmin\tmax\tmean\tstddev\n";

        private long count = 1;
        private BigDecimal sum;
        private BigDecimal squares;
        private BigDecimal min;
        private BigDecimal max;

        Stats(BigDecimal value) {
            sum = value;
            squares = value.multiply(value);
            min = value;
            max = value;
        }

        Stats(WireIn in) throws IOException {
            count = in.number();
            sum = in.decimal();
            squares = in.decimal();
            min = in.decimal();
            max = in.decimal();
        }

        @Override
        public void add(KeyTally other) {
            Stats more = (Stats) other;
            count += more.count;
            sum = sum.add(more.sum);
            squares = squares.add(more.squares);
            min = min.min(more.min);
            max = max.max(more.max);
        }

        @Override
        public void writeTo(WireOut out) throws IOException {
            out.number(count);
            out.decimal(sum);
            out.decimal(squares);
            out.decimal(min);
            out.decimal(max);
        }

        @Override
        public String print() {
            BigDecimal n = BigDecimal.valueOf(count);
            String deviation = "";
            if (count > 1) {
                BigDecimal spread = squares.multiply(n).subtract(sum.multiply(sum));
                BigDecimal variance = spread.divide(n.multiply(n.subtract(BigDecimal.ONE)), MathContext.DECIMAL128);
                deviation = Decimals.print(variance.sqrt(MathContext.DECIMAL64));
            }
            // A mean of long integers keeps all their digits.
            MathContext digits = new MathContext(Math.max(16, sum.precision() - sum.scale()));
            return count + "\t" + Decimals.print(sum) + "\t" + Decimals.print(min) + "\t" + Decimals.print(max) + "\t"
                    + Decimals.print(sum.divide(n, digits)) + "\t" + deviation;
        }

        @Override
        public int extraBytes() {
            return 160 + 2 * squares.precision();
        }
    }
}
