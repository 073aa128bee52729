package io.tarmill.bzip2;

/**
 * Undoes the Burrows-Wheeler transform.
 *
 * <p>Each row of the sorted block links to the row of the byte before it. Following one chain of links is a cache miss
 * a byte, each waiting for the last. So evenly spaced rows are marked, which cuts the chain into segments; many lanes
 * walk a segment each, so that their misses overlap; and the segments are joined afterwards. Linking backwards lets
 * the table be written in order.
 */
final class InverseBwt {
    private static final int LANES = 64;

    /** A shorter block's table stays in a core's own cache, where half the lanes are enough. */
    private static final int MIN_LENGTH_FOR_ALL_LANES = 100_000;

    private static final int MAX_SEGMENTS = 2048;
    private static final int MIN_LENGTH_FOR_LANES = 6000;

    /** Twice a lane's fair share; not a power of two, or all lanes would write to one cache set. */
    private static final int LANE_BYTES = (1 << 15) - 192;

    private static final int MARK = Integer.MIN_VALUE;

    /** By row: its last byte, and above that the next row. A marked row holds its segment's number instead. */
    private final int[] links = new int[1 << 20];

    private final int[] nextLink = new int[256];
    private final byte[] walked = new byte[1 << 21];

    private final int[] laneRow = new int[LANES];
    private final int[] laneTop = new int[LANES];
    private final int[] laneSegment = new int[LANES];

    private final int[] segmentLink = new int[MAX_SEGMENTS];
    private final int[] segmentTop = new int[MAX_SEGMENTS];
    private final int[] segmentLength = new int[MAX_SEGMENTS];
    private final int[] segmentNext = new int[MAX_SEGMENTS];

    private int origin;
    private int spacing;
    private int segments;
    private int started;
    private int lanes;

    /** Replaces the last column by the text. */
    void invert(byte[] block, int length, int[] counts, int originRow) {
        origin = originRow;
        link(block, length, counts);
        if (length >= MIN_LENGTH_FOR_LANES && walkInLanes(length)) {
            join(block, length);
        } else {
            walkAlone(block, length);
        }
    }

    private void link(byte[] column, int length, int[] counts) {
        int row = 0;
        for (int value = 0; value < 256; value++) {
            nextLink[value] = (row << 8) | value;
            row += counts[value];
        }
        for (int from = 0; from < length; from += 4096) {
            linkRows(column, from, Math.min(length, from + 4096));
        }
    }

    private void linkRows(byte[] column, int from, int to) {
        int[] table = links;
        int[] next = nextLink;
        for (int i = from; i < to; i++) {
            int value = column[i] & 0xff;
            int link = next[value];
            table[i] = link;
            next[value] = link + 256;
        }
    }

    private void walkAlone(byte[] text, int length) {
        int[] table = links;
        int row = origin;
        for (int i = length - 1; i >= 0; i--) {
            int link = table[row & (table.length - 1)];
            text[i] = (byte) link;
            row = link >>> 8;
        }
    }

    /** Returns false if a segment outgrew its lane, as happens where the text repeats in step with the marks. */
    private boolean walkInLanes(int length) {
        // An odd spacing keeps lanes that move in step, as in repetitive text, out of each other's cache sets.
        spacing = Math.max(length / MAX_SEGMENTS + 1, (int) Math.sqrt(length) / 2) | 1;
        segments = (length - 1 - origin % spacing) / spacing + 1;
        for (int segment = 0; segment < segments; segment++) {
            int row = firstRow(segment);
            segmentLink[segment] = links[row];
            links[row] = MARK | (segment << 8);
        }
        started = 0;
        lanes = length < MIN_LENGTH_FOR_ALL_LANES ? LANES / 2 : LANES;
        for (int lane = 0; lane < lanes; lane++) {
            laneTop[lane] = (lane + 1) * LANE_BYTES - 1;
            startSegment(lane, 0);
        }
        int step = 0;
        while (step < LANE_BYTES - 1 && lanes > 0) {
            step = advance(step + 1);
            endSegments(step);
        }
        for (int segment = 0; lanes > 0 && segment < segments; segment++) {
            links[firstRow(segment)] = segmentLink[segment];
        }
        return lanes == 0;
    }

    /** Steps until a lane reads a mark or is full, and returns that step. */
    private int advance(int from) {
        int[] table = links;
        int[] rows = laneRow;
        int[] tops = laneTop;
        byte[] out = walked;
        int count = lanes;
        for (int step = from; ; step++) {
            // The shorter this loop, the more of its misses the processor has under way at once.
            for (int lane = 0; lane < count; lane++) {
                rows[lane] = table[rows[lane] & (table.length - 1)];
            }
            int marks = 0;
            for (int lane = 0; lane < count; lane++) {
                int link = rows[lane];
                out[(tops[lane] - step) & (out.length - 1)] = (byte) link;
                rows[lane] = link >> 8;
                marks |= link;
            }
            if (marks < 0 || step == LANE_BYTES - 1) {
                return step;
            }
        }
    }

    /** A lane that read a marked row has written one byte too many, which its next segment writes over. */
    private void endSegments(int step) {
        for (int lane = lanes - 1; lane >= 0; lane--) {
            if (laneRow[lane] >= 0) {
                continue;
            }
            int segment = laneSegment[lane];
            segmentLength[segment] = segmentTop[segment] - (laneTop[lane] - step);
            segmentNext[segment] = laneRow[lane] & (links.length - 1);
            if (started < segments) {
                startSegment(lane, step);
            } else {
                lanes--;
                laneRow[lane] = laneRow[lanes];
                laneTop[lane] = laneTop[lanes];
                laneSegment[lane] = laneSegment[lanes];
            }
        }
    }

    private void startSegment(int lane, int step) {
        int segment = started++;
        int link = segmentLink[segment];
        laneSegment[lane] = segment;
        laneRow[lane] = link >>> 8;
        segmentTop[segment] = laneTop[lane] - step;
        walked[segmentTop[segment]] = (byte) link;
    }

    private void join(byte[] text, int length) {
        int at = length;
        int first = origin / spacing;
        int segment = first;
        do {
            int count = segmentLength[segment];
            at -= count;
            System.arraycopy(walked, segmentTop[segment] - count + 1, text, at, count);
            segment = segmentNext[segment];
        } while (segment != first);
        // A periodic text has several cycles, and is the origin's over and over.
        while (at > 0) {
            int count = Math.min(at, length - at);
            at -= count;
            System.arraycopy(text, length - count, text, at, count);
        }
    }

    private int firstRow(int segment) {
        return origin % spacing + segment * spacing;
    }
}
