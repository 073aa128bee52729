package io.tarmill.source.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.cut.Piece;
import io.tarmill.source.cut.PieceNames;
import io.tarmill.source.cut.TableRows;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.WebAddress;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SheetRow;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.text.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.BoundedInputStream;

/** Makes the parts of a sample sheet: each file that it names, once, and then each row as a file of its own. */
final class SampleSheet {
    private static final int MOST_ROWS = 1_000_000;
    private static final int MOST_BYTES = 100_000_000;

    private final SheetOptions sheet;
    private final String shown;
    private final AddressList addresses;

    /** The path of the sheet's own folder. */
    private final String home;

    private final List<Located> files = new ArrayList<>();
    private final List<String> members = new ArrayList<>();
    private final Set<String> takenMembers = new HashSet<>();
    private final Map<String, Integer> indexByAddress = new HashMap<>();
    private final List<Part> rows = new ArrayList<>();
    private final Map<String, Integer> indexByName = new HashMap<>();
    private final Set<String> groups = new HashSet<>();
    private long[] lines = {};

    /** {@code location} is empty for a pipe. */
    SampleSheet(SheetOptions sheet, String shown, String location, FileAddresses addresses) {
        this.sheet = sheet;
        this.shown = shown;
        this.addresses = AddressList.beside(shown, location, addresses);
        String path = location.isEmpty()
                ? addresses.pathOfFolder("")
                : addresses.locate(location).path();
        home = path.substring(0, path.lastIndexOf('/') + 1);
    }

    /** {@code name} is the sheet's, whose suffix says whether it is compressed. */
    List<Part> parts(BufferedFile file, String name, ReadingOptions options, int connections) throws IOException {
        file.peek(1).read();
        ArchiveFormats.refuseLoginPage(file);
        Compression compression =
                Compression.withSuffix(FilenameUtils.getExtension(name).toLowerCase(Locale.ROOT));
        try (CodecPool codecs = new CodecPool(1);
                InputStream raw = file.read(0, Storage.TO_END);
                InputStream in = compression == null ? raw : compression.open(raw, codecs);
                TableRows table = new TableRows(bounded(in), "", sheet.records(), options)) {
            lines = table.lines();
            int index = 0;
            for (Piece row = table.next(); row != null; row = table.next()) {
                add(row.bytes().get().readAllBytes(), index++);
            }
        } catch (IOException e) {
            throw refusal((e instanceof Cutting.Uncuttable ? "" : "cannot be read: ") + ExceptionText.of(e));
        }
        if (rows.isEmpty()) {
            throw refusal("has no rows. Check the source");
        }
        Threads.forEach(
                "names",
                files.size(),
                connections,
                at -> files.set(at, files.get(at).named()));
        List<Part> parts = new ArrayList<>();
        for (Located each : files) {
            parts.add(new Part(
                    members.get(parts.size()),
                    nameOf(each),
                    each.file(),
                    !each.file().problem().isEmpty()));
        }
        parts.addAll(rows);
        return parts;
    }

    private InputStream bounded(InputStream in) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(in)
                .setMaxCount(MOST_BYTES)
                .setOnMaxCount((most, count) -> {
                    throw tooLarge();
                })
                .get();
    }

    private void add(byte[] json, int index) throws IOException {
        Map<String, String> texts = new LinkedHashMap<>(InputRow.of(json).columns());
        if (index == MOST_ROWS) {
            throw tooLarge();
        } else if (index == 0) {
            requireColumns(texts.keySet());
        }
        String group = sheet.group().isEmpty() ? Integer.toString(index) : texts.getOrDefault(sheet.group(), "");
        if (groups.size() == sheet.mostUnits() && !groups.contains(group)) {
            return;
        }
        groups.add(group);
        Map<String, String> cells = Json.fields(new String(json, UTF_8));
        Map<String, String> named = new LinkedHashMap<>();
        for (String column : sheet.files()) {
            String cell = texts.getOrDefault(column, "").strip();
            if (!cell.isEmpty()) {
                named.put(column, memberOf(addresses.locate(cell, (int) lineOf(index))));
            }
            texts.put(column, WebAddress.withoutSecrets(cell));
            cells.put(column, Json.quoted(WebAddress.withoutSecrets(cell)));
        }
        cells.put(SheetRow.POSITION, Integer.toString(index + 1));
        cells.put(SheetRow.FILES, Json.line(named));
        String name = sheet.keys().isEmpty() ? labelOf(texts) : keyOf(texts, index);
        rows.add(new Part(
                SheetRow.MEMBER + name,
                name + ".json",
                new RowFile(name, new SheetRow(Json.object(cells), true)),
                false));
    }

    private void requireColumns(Set<String> columns) {
        Stream.of(
                        sheet.keys().stream(),
                        sheet.files().stream(),
                        Stream.of(sheet.group()).filter(name -> !name.isEmpty()))
                .flatMap(names -> names)
                .filter(name -> !columns.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw refusal("has no column " + Words.printable(name) + ". Choose among "
                            + Words.printable(String.join(", ", columns)));
                });
    }

    private String keyOf(Map<String, String> texts, int index) {
        List<String> values = sheet.keys().stream()
                .map(column -> texts.getOrDefault(column, "").strip())
                .toList();
        String name = values.stream().map(SheetRow::nameOf).collect(Collectors.joining("/"));
        Integer before = indexByName.putIfAbsent(name, index);
        String unit = lines.length == 0 ? "row" : "line";
        if (values.stream().allMatch(String::isEmpty)) {
            throw refusal("has no " + Words.printable(String.join(",", sheet.keys())) + " in " + unit + " "
                    + lineOf(index) + ". Fill it in, or take that row out");
        } else if (before != null) {
            throw refusal("has the key " + Words.printable(String.join(",", values)) + " twice, in " + unit + "s "
                    + lineOf(before) + " and " + lineOf(index)
                    + ". Change one, or add a column to --key. Rows that belong together run as"
                    + " one with --group-by column:NAME");
        }
        return name;
    }

    /** Equal rows are distinct units. */
    private String labelOf(Map<String, String> texts) {
        String label = PieceNames.label(texts);
        int nth = indexByName.merge(label, 1, Integer::sum);
        return nth == 1 ? label : label + "~" + nth;
    }

    private long lineOf(int index) {
        return lines.length == 0 ? index + 1 : lines[index];
    }

    /** As in a list, it stays the same when only a token changes, or the sheet moves with its files. */
    private String memberOf(Located file) {
        return members.get(indexByAddress.computeIfAbsent(file.path() + file.exactQuery(), address -> {
            String member = "file/" + RawNames.escape(file.line()) + file.query();
            members.add(
                    takenMembers.add(member)
                            ? member
                            : member + "?" + HexFormat.of().toHexDigits(Hashes.of(address)));
            files.add(file);
            return files.size() - 1;
        }));
    }

    /** Its path in the program's directory, which no other row has a say in. */
    private String nameOf(Located file) {
        if (file.called().startsWith(home)) {
            return file.called().substring(home.length());
        }
        return (file.called().equals(file.path()) ? file.line() : file.called()).replaceFirst("^(\\.\\./|/)+", "");
    }

    private TarmillException tooLarge() {
        return refusal("passes the limit of a sample sheet, " + Words.number(MOST_ROWS) + " rows or "
                + Words.number(MOST_BYTES) + " bytes. Divide it among several workspaces");
    }

    private TarmillException refusal(String why) {
        return TarmillException.usage(shown + " " + why + ".");
    }

    private record RowFile(String address, SheetRow row) implements SourceFile {
        @Override
        public String shown() {
            return "the row " + address;
        }

        @Override
        public Version version() {
            return new Version(row.bytes().length, Long.toString(Hashes.of(row.json())));
        }

        @Override
        public InputStream read(long offset, long length) {
            return new ByteArrayInputStream(row.bytes(), (int) offset, (int) Math.min(length, MOST_BYTES));
        }

        @Override
        public boolean isListed() {
            return true;
        }

        @Override
        public InputAttributes attributes() {
            return InputAttributes.of(row);
        }
    }
}
