package io.tarmill.aggregate.reducer;

import io.tarmill.tables.BadOutput;
import io.tarmill.tables.OutputFile;
import io.tarmill.tables.ReadOptions;
import io.tarmill.tables.TableReader;
import java.io.IOException;

/** The first rows of an output's tables were taken for headers, but differ from file to file as data does. */
public final class HeadersInDoubt extends IOException {
    /** Begins the verdict on each of those files. */
    public static final String CAUSE = "the first rows differ from file to file as data does";

    private static final long serialVersionUID = 1L;

    /** Empty until {@link #in} names it. */
    public final String output;

    HeadersInDoubt(ReadOptions options) {
        this("", CAUSE + ". " + options.headerOrNot());
    }

    private HeadersInDoubt(String output, String message) {
        super(message);
        this.output = output;
    }

    public HeadersInDoubt in(String name) {
        return new HeadersInDoubt(name, String.valueOf(getMessage()));
    }

    public String verdict() {
        return new BadOutput(0, String.valueOf(getMessage())).verdict(output);
    }

    /** Whether nothing in this one table speaks for its header. */
    public static boolean concerns(OutputFile table, ReadOptions options) throws IOException {
        boolean[] found = {false};
        try {
            TableReader.read(table, options, new TableReader.Sink() {
                @Override
                public int column(String name, boolean guessed) {
                    found[0] |= guessed;
                    return 0;
                }

                @Override
                public void cell(int column, String value) {}

                @Override
                public void endRow() {}
            });
        } catch (BadOutput nestedJson) {
            return false;
        }
        return found[0];
    }
}
