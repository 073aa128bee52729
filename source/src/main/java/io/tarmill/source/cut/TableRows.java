package io.tarmill.source.cut;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.KnownFormats;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.TarHeader;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Spool;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.JsonText;
import io.tarmill.tables.TableReader;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table, each as a JSON object. The whole table is read first: so one with a bad row gives none, and
 * every row of strings has all columns.
 */
public final class TableRows implements Pieces {
    private static final int IN_MEMORY = 8 << 20;

    private final String folder;
    private final boolean typed;
    private final Spool spool;
    private final BufferedReader rows;
    private final Map<String, String> blank = new LinkedHashMap<>();

    /** By the hash of a label, how many rows have had it. */
    private final LongTable seen = new LongTable();

    /** The line of each row; none if they are typed. */
    private final LongStream.Builder lines = LongStream.builder();

    public TableRows(InputStream table, String folder, String records, ReadingOptions options) throws IOException {
        typed = records.equals(Cutting.Rows.JSON);
        this.folder = folder;
        InputStream in = new BufferedInputStream(table);
        in.mark(TarHeader.BLOCK);
        String other = KnownFormats.binary(in.readNBytes(TarHeader.BLOCK));
        in.reset();
        if (!other.isEmpty()) {
            throw new Cutting.Uncuttable("is no table of text: it is " + other + ". Save a spreadsheet as CSV");
        }
        spool = options.newSpool(IN_MEMORY);
        try {
            if (typed) {
                JsonText.readObjects(in, this::addTyped);
            } else {
                TableReader.readSheet(in, Cutting.tableOptions(records), new RowBuilder());
            }
            rows = new BufferedReader(new InputStreamReader(Uncheck.get(spool::open), UTF_8));
        } catch (BadOutput e) {
            spool.close();
            throw new Cutting.Uncuttable(e);
        } catch (IOException | RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    @Override
    public @Nullable Piece next() throws IOException {
        String line = Uncheck.get(rows::readLine);
        if (line == null) {
            return null;
        }
        Map<String, String> row = new LinkedHashMap<>(blank);
        row.putAll(InputRow.of(line.getBytes(UTF_8)).columns());
        String label = PieceNames.label(row);
        long key = Hashes.of(label);
        long nth = seen.put(key, seen.get(key) + 1) + 1;
        byte[] json = ((typed ? line : Json.line(row)) + "\n").getBytes(UTF_8);
        String name = SlashPaths.join(folder, label + (nth == 1 ? "" : "~" + nth) + ".json");
        return new Piece(name, json.length, () -> new ByteArrayInputStream(json), null, List.of(), null, null);
    }

    /** The line on which each row begins. Typed rows have none. It can be asked once. */
    public long[] lines() {
        return lines.build().toArray();
    }

    @Override
    public void close() {
        spool.close();
    }

    /** Its field of types marks it, also where that has nothing to add. */
    private void addTyped(String line) throws IOException {

        InputRow row = InputRow.of(line.getBytes(UTF_8));
        String types = (row.columns().isEmpty() ? "" : ",") + Json.quoted(InputRow.TYPES) + ":{}}";
        Uncheck.accept(
                spool::write, ((row.types().isEmpty() ? StringUtils.chop(line) + types : line) + "\n").getBytes(UTF_8));
    }

    private final class RowBuilder implements TableReader.Sink {
        private final Map<String, Integer> indexes = new HashMap<>();
        private final List<String> columns = new ArrayList<>();
        private final Map<String, String> row = new LinkedHashMap<>();
        private long line;

        @Override
        public int column(String name, boolean guessed) {
            if (indexes.putIfAbsent(name, columns.size()) == null) {
                columns.add(name);
            }
            return requireNonNull(indexes.get(name));
        }

        @Override
        public void cell(int column, String value) {
            blank.putIfAbsent(columns.get(column), "");
            row.put(columns.get(column), value);
        }

        @Override
        public void atLine(long number) {
            line = row.isEmpty() ? number : line;
        }

        @Override
        public void endRow() {
            if (!row.isEmpty()) {
                lines.add(line);
                Uncheck.accept(spool::write, (Json.line(row) + "\n").getBytes(UTF_8));
            }
            row.clear();
        }
    }
}
