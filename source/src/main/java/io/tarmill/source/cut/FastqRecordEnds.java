package io.tarmill.source.cut;

import io.tarmill.source.archive.Cutting;

/** The reads of FASTQ. Their lines may be wrapped, and one of qualities may begin with any sign, so lengths decide. */
final class FastqRecordEnds extends RecordEnds {
    private enum Line {
        BLANK,
        NAME,
        BASES,
        PLUS,
        QUALITIES
    }

    private Line line = Line.BLANK;
    private boolean atLineStart = true;

    /** The bases that have no quality yet. */
    private long unmatched;

    @Override
    void take(byte next) throws Cutting.Uncuttable {
        if (next == '\n') {
            endLine();
        } else if (next == '\r') {
            return;
        } else if (line == Line.BASES) {
            line = atLineStart && next == '+' ? Line.PLUS : line;
            unmatched += line == Line.BASES ? 1 : 0;
            require(!atLineStart || next != '@', "a read has no line that begins with +");
        } else if (line == Line.QUALITIES) {
            require(--unmatched >= 0, "a read has not as many qualities as bases");
        } else if (line == Line.BLANK && next != ' ') {
            require(next == '@', "a read does not begin with @");
            line = Line.NAME;
        }
        atLineStart = next == '\n';
    }

    @Override
    boolean isInRecord() {
        return line != Line.BLANK;
    }

    private void endLine() {
        if (line == Line.NAME) {
            line = Line.BASES;
        } else if (line == Line.PLUS) {
            line = Line.QUALITIES;
        } else if (line == Line.QUALITIES && unmatched == 0) {
            line = Line.BLANK;
            end = seen;
            count++;
        }
    }

    private static void require(boolean holds, String otherwise) throws Cutting.Uncuttable {
        if (!holds) {
            throw new Cutting.Uncuttable(
                    "is not FASTQ: " + otherwise + ". Fix it, or say what a record is, as in --records lines:4");
        }
    }
}
