package io.tarmill.aggregate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * {@code sum} and {@code stats}. A part is its keys in order, each with a tally, so parts merge as streams.
 *
 * @param memory the bytes that a fold may hold before it moves its keys to the scratch folder
 */
record Keyed(boolean stats, Path scratch, long memory) implements Folding {
    private static final int BYTES_A_KEY = 160;

    private interface Entries {
        void add(byte[] key, Tally tally) throws IOException;
    }

    @Override
    public Fold start() {
        return new Table();
    }

    @Override
    public void merge(List<Part> parts, OutputStream part) throws IOException {
        WireOut out = new WireOut(part);
        inOrder(parts, (key, tally) -> {
            out.bytes(key);
            tally.writeTo(out);
        });
        out.flush();
    }

    @Override
    public void render(List<Part> parts, OutputStream aggregate) throws IOException {
        WireOut out = new WireOut(aggregate);
        if (stats) {
            out.put(Tally.Stats.HEADER.getBytes(US_ASCII));
        }
        inOrder(parts, (key, tally) -> {
            for (byte b : key) {
                // Only a name in JSON can hold a line break.
                if (b == '\n' || b == '\r') {
                    out.put('\\');
                    out.put(b == '\n' ? 'n' : 'r');
                } else {
                    out.put(b);
                }
            }
            out.put('\t');
            out.put(tally.print().getBytes(ISO_8859_1));
            out.put('\n');
        });
        out.flush();
    }

    private void inOrder(List<? extends Part> parts, Entries entries) throws IOException {
        try (Closer open = new Closer()) {
            PriorityQueue<Cursor> cursors = new PriorityQueue<>();
            for (Part part : parts) {
                Cursor cursor = new Cursor(open.add(new WireIn(part)));
                if (cursor.advance()) {
                    cursors.add(cursor);
                }
            }
            while (!cursors.isEmpty()) {
                byte[] key = cursors.element().key;
                Tally tally = take(cursors);
                while (!cursors.isEmpty() && Arrays.equals(cursors.element().key, key)) {
                    tally.add(take(cursors));
                }
                entries.add(key, tally);
            }
        }
    }

    private Tally take(PriorityQueue<Cursor> cursors) throws IOException {
        Cursor first = cursors.remove();
        Tally tally = stats ? new Tally.Stats(first.in) : new Tally.Sum(first.in.decimal());
        if (first.advance()) {
            cursors.add(first);
        }
        return tally;
    }

    /** A key with its first eight bytes as a number, which decides most comparisons without a look at the key. */
    private static class Sortable implements Comparable<Sortable> {
        byte[] key = {};
        private long prefix;

        void set(byte[] bytes) {
            key = bytes;
            long first = 0;
            for (int at = 0; at < Long.BYTES; at++) {
                first = first << 8 | (at < bytes.length ? bytes[at] & 0xFF : 0);
            }
            prefix = first;
        }

        @Override
        public int compareTo(Sortable other) {
            return prefix != other.prefix
                    ? Long.compareUnsigned(prefix, other.prefix)
                    : Arrays.compareUnsigned(key, other.key);
        }
    }

    private static final class Cursor extends Sortable {
        final WireIn in;

        Cursor(WireIn in) {
            this.in = in;
        }

        boolean advance() throws IOException {
            boolean more = in.hasMore();
            if (more) {
                set(in.bytes());
            }
            return more;
        }
    }

    private static final class Row extends Sortable {
        final Tally tally;

        Row(String key, Tally tally) {
            set(key.getBytes(ISO_8859_1));
            this.tally = tally;
        }
    }

    private final class Table implements Fold {
        private final Map<String, Tally> tallies = new HashMap<>();
        private final List<Spool> spills = new ArrayList<>();
        private long spillCount;
        private long held;

        @Override
        public void add(Source source) throws IOException {
            KeyedLines.read(Text.of(source), (key, value) -> {
                Tally one = stats ? new Tally.Stats(value) : new Tally.Sum(value);
                Tally known = tallies.putIfAbsent(key, one);
                if (known != null) {
                    known.add(one);
                    return;
                }
                held += BYTES_A_KEY + 2L * key.length() + one.extraBytes();
                if (held > memory) {
                    spill();
                }
            });
        }

        /** Spills merge like the digits of a counter, so that few are open and each key is copied few times. */
        private void spill() throws IOException {
            writeSorted(newSpill());
            for (long count = ++spillCount; count % Tree.FAN_IN == 0; count /= Tree.FAN_IN) {
                try (Closer merged = new Closer()) {
                    List<Spool> last = spills.subList(spills.size() - Tree.FAN_IN, spills.size());
                    List<Part> parts = List.copyOf(last);
                    last.forEach(merged::add);
                    last.clear();
                    merge(parts, newSpill());
                }
            }
        }

        private Spool newSpill() {
            Spool spool = new Spool(scratch);
            spills.add(spool);
            return spool;
        }

        private void writeSorted(OutputStream part) throws IOException {
            List<Row> rows = new ArrayList<>(tallies.size());
            tallies.forEach((key, tally) -> rows.add(new Row(key, tally)));
            tallies.clear();
            held = 0;
            Collections.sort(rows);
            WireOut out = new WireOut(part);
            for (Row row : rows) {
                out.bytes(row.key);
                row.tally.writeTo(out);
            }
            out.flush();
        }

        @Override
        public void save(OutputStream part) throws IOException {
            if (spills.isEmpty()) {
                writeSorted(part);
            } else {
                writeSorted(newSpill());
                merge(List.copyOf(spills), part);
            }
        }

        @Override
        public void close() throws IOException {
            try (Closer all = new Closer()) {
                spills.forEach(all::add);
            }
        }
    }
}
