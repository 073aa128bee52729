package io.tarmill.store.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.pack.PackWriter;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes one result pack: for each attempt its parts, then {@link #finish}. An input appears at most once. */
public final class ResultWriter implements Closeable {
    // The kinds of part.
    static final int OUTPUT = 0;
    static final int LOG = 1;
    static final int ROW = 2;
    static final int TYPES = 3;
    static final int RUNNABLE = 4;
    static final int FOLDER = 5;

    /** Longer ones would swell the index, which is read whole. */
    private static final int SHORT_TYPES = 200;

    /** Logs lie apart, so that unpacking with tar gives {@code <input name>/<output name>} as {@code export} does. */
    private static final String LOGS = ".tarmill-logs/";

    @SuppressWarnings("ArrayRecordComponent") // Logs are never compared.
    private record Log(byte[] bytes, int entry) {}

    private final PackWriter pack;
    private final String path;
    private final String machine;
    private final String version;
    private final Encoder attempts;
    private final List<Outcome> outcomes = new ArrayList<>();
    private final Map<String, Log> latestLogs = new HashMap<>();
    private Encoder parts = new Encoder();

    public ResultWriter(Storage storage, String path, String machine, String version) throws IOException {
        this.pack = new PackWriter(storage, path);

        this.path = path;
        this.machine = machine;
        this.version = version;
        attempts = new Encoder().text(machine).text(version);
    }

    public void addOutput(String input, String output, String writtenAs, long size, InputStream bytes)
            throws IOException {
        addOutput(input, output, writtenAs, OutputKind.FILE, size, bytes);
    }

    /** tar takes an empty file whose name ends in a slash for a folder. */
    public void addOutput(String input, String output, String writtenAs, OutputKind kind, long size, InputStream bytes)
            throws IOException {
        int entry = pack.add(input + "/" + output + (kind == OutputKind.FOLDER ? "/" : ""), size, bytes);
        parts.number(kind == OutputKind.FILE ? OUTPUT : kind == OutputKind.FOLDER ? FOLDER : RUNNABLE);
        parts.text(output).text(writtenAs).number(entry);
    }

    /** Those of the output that was added last, unless they are empty. */
    public void addTypes(String input, String output, String types) throws IOException {
        if (types.length() > SHORT_TYPES) {
            byte[] json = types.getBytes(UTF_8);
            int entry = pack.add(LOGS + input + "/types/" + output, json.length, new ByteArrayInputStream(json));
            parts.number(TYPES).text("").text("").number(entry);
        } else if (!types.isEmpty()) {
            parts.number(TYPES).text("").text(types).number(0);
        }
    }

    /** The files of a batch give the very same array, which is stored once. */
    public void addLog(String input, String stream, byte[] log) throws IOException {
        if (log.length == 0) {
            return;
        }
        Log stored = latestLogs.get(stream);
        if (stored == null || stored.bytes() != log) {
            stored = new Log(log, pack.add(LOGS + input + "/" + stream, log.length, new ByteArrayInputStream(log)));
            latestLogs.put(stream, stored);
        }
        parts.number(LOG).text(stream).text("").number(stored.entry());
    }

    /** Keeps an input that is a row beside its results, where the reducers find it. */
    public void addRow(String input, byte[] json) throws IOException {
        parts.number(ROW)
                .text("")
                .text("")
                .number(pack.add(LOGS + input + "/row", json.length, new ByteArrayInputStream(json)));
    }

    /** Ends the attempt to which the parts added since the last call belong. */
    public void finish(String input, Outcome outcome, String command) {
        Encoder attempt = new Encoder();
        outcome.writeTo(attempt);
        attempts.bytes(attempt.text(input).text(command).bytes(parts.toBytes()).toBytes());
        outcomes.add(outcome);
        parts = new Encoder();
    }

    /** Adds a whole attempt from another pack. */
    void copy(Result result, PackReader from) throws IOException {
        for (Result.Stored output : result.outputs()) {
            try (InputStream bytes = from.open(output.extent())) {
                addOutput(
                        result.name(),
                        output.name(),
                        output.writtenAs(),
                        output.kind(),
                        output.extent().size(),
                        bytes);
            }
            addTypes(result.name(), output.name(), output.types(from));
        }
        for (Result.Stored log : result.logs()) {
            byte[] bytes = from.bytes(log.extent());
            Log latest = latestLogs.get(log.name());
            addLog(
                    result.name(),
                    log.name(),
                    latest != null && Arrays.equals(latest.bytes(), bytes) ? latest.bytes() : bytes);
        }
        if (result.row() != null) {
            addRow(result.name(), from.bytes(result.row()));
        }
        finish(result.name(), result.outcome(), result.command());
    }

    public List<Outcome> outcomes() {
        return List.copyOf(outcomes);
    }

    /** The compressed bytes written so far. */
    public long size() {
        return pack.size();
    }

    public Origin commit() throws IOException {

        return new Origin(path, pack.commit(attempts.toBytes()), machine, version);
    }

    @Override
    public void close() throws IOException {
        pack.close();
    }
}
