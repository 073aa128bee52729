package io.tarmill.source.archive;

import io.tarmill.store.TarmillException;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.ReadOptions;
import io.tarmill.text.ShellWords;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How each file is cut into several inputs. */
public sealed interface Cutting {
    /** As the user would type it. A workspace stores this, so equal cuttings must always be spelt alike. */
    String asOptions();

    /**
     * Into pieces of whole records.
     *
     * @param size the most bytes of a piece, unless it has a single record
     * @param count the records of a piece; 0 if the size decides
     * @param records the value of {@code --records}
     */
    record Split(long size, int count, String records) implements Cutting {
        /** The kind of records that follows from a file's suffix. */
        private static final String AUTO = "auto";

        private static final Pattern FASTQ = Pattern.compile("(?is).*\\.(fq|fastq)");
        private static final Pattern FASTA = Pattern.compile("(?is).*\\.(fa|fas|fasta|fna|faa|ffn|frn|mfa)");
        private static final Pattern NO_LINES = Pattern.compile("(?is).*\\.(csv|tsv|json|xml)");

        public Split {
            records = records.isEmpty() ? AUTO : records;
            if (size < 1) {
                throw TarmillException.usage("--split must be more than zero. Give a size such as 32M.");
            } else if (records.startsWith("csv:")) {
                tableOptions(records);
            } else if (!records.matches("auto|lines(:[1-9]\\d{0,8})?|csv|fastq|fasta|start:[^ \\t\\n][^\\n]*")) {
                throw TarmillException.usage("--records takes lines, lines:N, fastq, fasta, csv or start:TEXT, not '"
                        + Words.printable(records) + "'.");
            }
        }

        public Split(long size, String records) {
            this(size, 0, records);
        }

        public static Split every(int count, String records) {
            return new Split(Long.MAX_VALUE, count, records);
        }

        /** Whether a file of this name has other records than lines, unless the user says so. */
        public static boolean dependsOnSuffix(String name) {
            return Stream.of(FASTQ, FASTA, NO_LINES)
                    .anyMatch(suffix -> suffix.matcher(name).matches());
        }

        /** The same options, with lines in place of records that follow from the suffix. */
        public static String withLines(String options) {
            return options.replaceFirst(" --records " + AUTO + "$", "");
        }

        /** The kind of records in a file of this name. */
        public String recordsOf(String name) {
            if (!records.equals(AUTO)) {
                return records;
            }
            return FASTQ.matcher(name).matches() ? "fastq" : FASTA.matcher(name).matches() ? "fasta" : "lines";
        }

        /** For a file that does not fit in one piece. */
        public void requireRecords(String name) throws Uncuttable {
            if (records.equals(AUTO) && NO_LINES.matcher(name).matches()) {
                throw new Uncuttable("may have a header, or records of several lines. Say what a record is: "
                        + (name.matches("(?is).*sv") ? "--records csv" : "--records start:TEXT")
                        + ", or --records lines if each line stands alone");
            }
        }

        @Override
        public String asOptions() {
            return (count > 0 ? "--split-every " + count : "--split " + size)
                    + (records.matches("lines|lines:1") ? "" : " --records " + ShellWords.quote(records));
        }
    }

    /** Into the rows of a table. {@code records} holds the options of its reader. */
    record Rows(String records) implements Cutting {
        /** The records that are objects whose values keep their types. */
        public static final String JSON = "json";

        public Rows {
            if (!records.matches("(?s)csv(:.*)?|" + JSON)) {
                throw TarmillException.usage(
                        "--records takes only csv or json beside --rows, the first with options such as"
                                + " csv:sep=tab, not '"
                                + records + "'.");
            } else if (!records.equals(JSON)) {
                tableOptions(records);
            }
        }

        @Override
        public String asOptions() {
            return "--rows" + (records.equals("csv") ? "" : " --records " + ShellWords.quote(records));
        }
    }

    /** A table is read as the reducer {@code csv} reads one, with the same options. */
    static ReadOptions tableOptions(String records) {
        try {
            return ReadOptions.parse(records);
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage("--records " + records + ": " + e.getMessage());
        }
    }

    /** A file is not what it is to be cut as. The message reads on from the file's name. */
    final class Uncuttable extends IOException {
        private static final long serialVersionUID = 1L;

        public Uncuttable(String message) {
            super(message);
        }

        /** The reader's advice is worded for the reducer. */
        public Uncuttable(BadOutput refusal) {
            this("cannot be read as a table"
                    + String.valueOf(refusal.getMessage())
                            .replace("`csv:", "`--records csv:")
                            .replace("; try the reducer jsonl", ""));
        }
    }
}
