package io.tarmill.source.cut;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.source.archive.Cutting;
import io.tarmill.text.Words;
import org.apache.commons.lang3.ArrayUtils;

/** Finds where records end in bytes that come a few at a time. It begins at the start of a record. */
abstract class RecordEnds {
    /** How many bytes it has seen. */
    long seen;

    /** After how many bytes the latest record ended; 0 if none has. */
    long end;

    /** How many records have ended. */
    long count;

    /** A scan ends when so many have. */
    long wanted = Long.MAX_VALUE;

    /** For any kind but a table. */
    static RecordEnds of(String records) {
        if (records.startsWith("start:") || records.equals("fasta")) {
            return new BeforeText(records.equals("fasta") ? ">" : records.substring("start:".length()));
        }
        return records.equals("fastq")
                ? new FastqRecordEnds()
                : new Lines(records.contains(":") ? Integer.parseInt(records.substring("lines:".length())) : 1);
    }

    /** For bytes that have no records. */
    static RecordEnds none() {
        return new RecordEnds() {
            @Override
            void take(byte next) {}
        };
    }

    /** Takes bytes, and returns how many: all, or with {@code oneRecord} those that show where a record ends. */
    int scan(byte[] bytes, int from, int to, boolean oneRecord) throws Cutting.Uncuttable {
        long before = end;
        int at = from;
        while (at < to && count < wanted && (!oneRecord || end == before)) {
            seen++;
            take(bytes[at++]);
        }
        return at - from;
    }

    /** The byte is counted in {@link #seen} already. */
    abstract void take(byte next) throws Cutting.Uncuttable;

    /** Whether a record has begun since the last one ended. */
    boolean isInRecord() {
        return seen > end;
    }

    /** Throws if it has not met the kind of record that it looks for. */
    void requireAny() throws Cutting.Uncuttable {}

    private static final class Lines extends RecordEnds {
        private final int linesEach;
        private int lines;

        Lines(int linesEach) {
            this.linesEach = linesEach;
        }

        @Override
        int scan(byte[] bytes, int from, int to, boolean oneRecord) throws Cutting.Uncuttable {
            if (oneRecord || linesEach > 1 || wanted < Long.MAX_VALUE) {
                return super.scan(bytes, from, to, oneRecord);
            }
            int last = ArrayUtils.lastIndexOf(bytes, (byte) '\n', to - 1);
            end = last < from ? end : seen + last + 1 - from;
            seen += to - from;
            return to - from;
        }

        @Override
        void take(byte next) {
            if (next == '\n' && ++lines == linesEach) {
                lines = 0;
                end = seen;
                count++;
            }
        }
    }

    private static final class BeforeText extends RecordEnds {
        private final byte[] text;
        private long lineStart;

        /** How much of the text this line has shown; -1 once it is another. */
        private int matched;

        private boolean any;

        BeforeText(String text) {
            this.text = text.getBytes(UTF_8);
        }

        @Override
        boolean isInRecord() {
            return any;
        }

        @Override
        void requireAny() throws Cutting.Uncuttable {
            if (!any) {
                throw new Cutting.Uncuttable("has no line that starts with '" + new String(text, UTF_8)
                        + "' in its first " + Words.size(seen)
                        + ". Give --records start: the text that all records share, as in start:<page");
            }
        }

        @Override
        void take(byte next) {
            if (next == '\n') {
                lineStart = seen;
                matched = 0;
            } else if (matched > 0 || (matched == 0 && next != ' ' && next != '\t')) {
                matched = next == text[matched] ? matched + 1 : -1;
                if (matched == text.length) {
                    end = lineStart;
                    count += any ? 1 : 0;
                    any = true;
                    matched = -1;
                }
            }
        }
    }
}
