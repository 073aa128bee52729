package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.store.fs.Spool;
import io.tarmill.tables.KeyedLines;
import io.tarmill.tables.OutputFile;
import io.tarmill.tables.ReadOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;

/**
 * {@code sum} and {@code stats}. A partial is its keys in order, each with a tally, so partials merge as streams.
 *
 * @param memory the bytes that a fold may hold before it moves its keys to the scratch folder
 */
record KeyedFolding(ReadOptions options, Path scratch, long memory) implements Folding {
    private boolean stats() {
        return options.reducer().equals("stats");
    }

    @Override
    public Fold start() {
        return new Table();
    }

    @Override
    public void merge(List<Partial> partials, OutputStream partial) throws IOException {
        WireOut out = new WireOut(partial);
        inOrder(partials, entry -> entry.writeTo(out));
        out.flush();
    }

    @Override
    public void render(List<Partial> partials, OutputStream aggregate) throws IOException {
        WireOut out = new WireOut(aggregate);

        if (stats()) {
            out.put(KeyTally.Stats.HEADER.getBytes(US_ASCII));
        }
        inOrder(partials, entry -> {
            out.put(KeyedLines.printed(entry.key));
            out.put('\t');
            out.put(entry.tally.print().getBytes(ISO_8859_1));
            out.put('\n');
        });
        out.flush();
    }

    private void inOrder(List<Partial> partials, IOConsumer<TallyEntry> entries) throws IOException {
        if (partials.isEmpty()) {
            return;
        }
        boolean stats = stats();
        List<WireIn> open = new ArrayList<>();
        try {
            List<TournamentMerge.Sorted> streams = new ArrayList<>();
            for (Partial partial : partials) {
                WireIn in = new WireIn(partial.open());
                open.add(in);
                streams.add(() -> in.hasMore()
                        ? new TallyEntry(in.bytes(), stats ? new KeyTally.Stats(in) : new KeyTally.Sum(in.decimal()))
                        : null);
            }
            TournamentMerge merged = new TournamentMerge(streams);
            for (TallyEntry next = merged.next(); next != null; ) {
                TallyEntry entry = next;
                for (next = merged.next(); next != null && next.compareTo(entry) == 0; next = merged.next()) {
                    entry.tally.add(next.tally);
                }
                entries.accept(entry);
            }
        } finally {
            open.forEach(IOUtils::closeQuietly);
        }
    }

    private final class Table implements Fold {
        private final TallyTable tallies = new TallyTable();
        private final List<Spool> spills = new ArrayList<>();
        private long spillCount;

        @Override
        public void add(OutputFile source) throws IOException {
            boolean stats = stats();
            KeyedLines.read(source, options, (key, value) -> {
                tallies.add(new TallyEntry(key, stats ? new KeyTally.Stats(value) : new KeyTally.Sum(value)));
                if (tallies.bytes() > memory) {
                    spill();
                }
            });
        }

        /** Spills merge like the digits of a counter, so that few are open and each key is copied few times. */
        private void spill() throws IOException {
            tallies.drainTo(newSpill());
            for (long count = ++spillCount; count % FAN_IN == 0; count /= FAN_IN) {
                List<Spool> last = List.copyOf(spills.subList(spills.size() - FAN_IN, spills.size()));
                merge(partsOf(last), newSpill());
                last.forEach(Spool::close);
                spills.removeAll(last);
            }
        }

        private static List<Partial> partsOf(List<Spool> spools) {
            return spools.stream().<Partial>map(spool -> spool::open).toList();
        }

        private Spool newSpill() {
            Spool spool = Folding.spoolIn(scratch);
            spills.add(spool);
            return spool;
        }

        @Override
        public void save(OutputStream partial) throws IOException {
            if (spills.isEmpty()) {
                tallies.drainTo(partial);
            } else {
                tallies.drainTo(newSpill());
                merge(partsOf(spills), partial);
            }
        }

        @Override
        public void close() throws IOException {
            spills.forEach(Spool::close);
        }
    }
}
