package io.tarmill.tables;

/** The fields of a row that holds a value, and the line on which it begins. */
@SuppressWarnings("ArrayRecordComponent") // The parser's own array; rows are never compared.
record TableRow(long line, String[] cells) {
    int width() {
        return cells.length;
    }

    /** The width without the blank fields at the end. */
    int filled() {
        int filled = cells.length;
        while (filled > 0 && cells[filled - 1].isBlank()) {
            filled--;
        }
        return filled;
    }

    /** Without the blanks around it; empty past the end. */
    String cell(int at) {
        return at < cells.length ? cells[at].strip() : "";
    }

    String text(Dialect dialect) {
        return String.join(dialect.separator(), cells);
    }
}
