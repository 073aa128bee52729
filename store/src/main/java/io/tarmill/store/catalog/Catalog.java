package io.tarmill.store.catalog;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Journal;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.FormatVersions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/**
 * The inputs, in the source's order. They are kept as stored and decoded when asked for, which costs about 30 bytes
 * each beside the name. One thread may append while others read.
 */
public final class Catalog {
    private static final int BATCH = 1;
    private static final int MOVE = 2;

    // The flags of an input.
    private static final int SUFFIXED = 1;
    private static final int ROW = 2;
    private static final int WITH_ATTRIBUTES = 4;
    private static final int IN_PLACE = 8;

    private final Journal journal;
    private final List<byte[]> records = new ArrayList<>();
    /** The packs of each record, and the addresses that its inputs in place share. */
    private final List<List<String>> packsOfRecord = new ArrayList<>();

    private final List<String> sourceRecords = new ArrayList<>();
    private final BitSet superseded = new BitSet();
    private final BitSet bad = new BitSet();
    private final BitSet rows = new BitSet();
    private final BitSet inPlace = new BitSet();
    private final BitSet unfetched = new BitSet();
    private final InputOrder order = new InputOrder();
    /** For each input, its record in the upper half and its position there in the lower. */
    private long[] places = new long[1024];

    private int size;
    private long largest;
    private String state = "";

    /**
     * What one commit adds.
     *
     * @param packs the packs that were committed for it
     * @param inputs new inputs, numbered on from {@link #size}; or known ones whose bytes were stored again
     * @param sourceRecord whatever ingest needs to go on from here; only ingest reads it
     */
    public record Batch(List<String> packs, List<Input> inputs, IngestState state, String sourceRecord) {}

    public Catalog(Storage storage, String folder) {
        journal = new Journal(storage, folder, this::apply);
    }

    /** Reads what another process has added. */
    public void refresh() throws IOException {
        synchronized (journal) {
            journal.refresh();
        }
    }

    /** Stores a batch for good, and only then shows it. */
    public void append(Batch batch, Lease lease) throws IOException {
        append(batch, new int[0], lease);
    }

    /** In the same step, the {@code moved} inputs go to the end of the order, one after the other. */
    public void append(Batch batch, int[] moved, Lease lease) throws IOException {
        synchronized (journal) {
            List<byte[]> both = new ArrayList<>(List.of(encode(batch)));
            if (moved.length > 0) {
                Encoder move = new Encoder().number(MOVE);
                InputOrder.write(moved, move);
                both.add(move.toBytes());
            }
            journal.append(both, lease, () -> both.forEach(this::apply));
        }
    }

    /** The highest number given out. Superseded inputs keep theirs. */
    public synchronized int size() {
        return size;
    }

    public synchronized Input get(int number) {
        long place = places[Objects.checkIndex(number - 1, size)];
        int record = (int) (place >>> 32);
        return decode(new Decoder(records.get(record), (int) place), packsOfRecord.get(record));
    }

    /** As from {@link #get}, at a fraction of the cost. */
    public synchronized String name(int number) {
        long place = places[Objects.checkIndex(number - 1, size)];
        Decoder in = new Decoder(records.get((int) (place >>> 32)), (int) place);
        in.number();
        in.number();
        in.skipBytes();
        return in.text();
    }

    /** Whether an input exists and no later one has taken its place. */
    public synchronized boolean counts(int number) {
        return number <= size && !superseded.get(number);
    }

    public synchronized boolean isBad(int number) {
        return bad.get(number);
    }

    /** The inputs that count, in order. */
    public Stream<Input> inputs() {
        return Arrays.stream(order()).mapToObj(this::get);
    }

    /** Their numbers. */
    public synchronized int[] order() {
        return order.sorted(counting());
    }

    /** Stands for the inputs that count, their order, and whether they are all that there should be. */
    public synchronized String fingerprint() {
        IngestState now = state();
        long hash = Hashes.of(now.complete() + " " + now.upstream());
        for (int number : order()) {
            hash = Hashes.then(hash, number);
        }
        return HexFormat.of().toHexDigits(hash);
    }

    /** No input in a pack has more bytes. */
    public synchronized long largest() {
        return largest;
    }

    public synchronized IngestState state() {
        return state.isEmpty() ? IngestState.NOT_STARTED : Uncheck.get(() -> Json.parse(state, IngestState.class));
    }

    /** How many batches there are. */
    synchronized int batches() {
        return records.size();
    }

    /** One of them, counted from 0, as it was appended. */
    synchronized Batch batch(int index) {
        Decoder in = new Decoder(records.get(index));
        in.number();
        IngestState then = Uncheck.apply(Json::parse, in.text(), IngestState.class);
        String sourceRecord = in.text();
        List<String> packs = readPacks(in);
        List<Input> inputs = new ArrayList<>();
        while (in.hasMore()) {
            inputs.add(decode(in, packs));
        }
        return new Batch(packs.stream().filter(Catalog::isPack).toList(), inputs, then, sourceRecord);
    }

    /** The source record of every batch, oldest first. */
    public synchronized List<String> sourceRecords() {
        return List.copyOf(sourceRecords);
    }

    /** Every pack that a batch has named, also those whose inputs have since been stored again. */
    public synchronized Set<String> packs() {
        return packsOfRecord.stream()
                .flatMap(List::stream)
                .filter(Catalog::isPack)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public synchronized BitSet counting() {
        BitSet counting = new BitSet(size + 1);
        counting.set(1, size + 1);
        counting.andNot(superseded);
        return counting;
    }

    public synchronized BitSet bad() {
        return (BitSet) bad.clone();
    }

    /** The inputs that count and are rows of tables. */
    public synchronized BitSet rows() {
        return counting(rows);
    }

    /** The inputs that count and lie in no pack. */
    public synchronized BitSet inPlace() {
        return counting(inPlace);
    }

    /** Those among them that a sample has left out. */
    public synchronized BitSet unfetched() {
        return counting(unfetched);
    }

    public Journal journal() {
        return journal;
    }

    private BitSet counting(BitSet among) {
        BitSet found = (BitSet) among.clone();
        found.andNot(superseded);
        return found;
    }

    private static boolean isPack(String path) {
        return !path.isEmpty() && !path.startsWith("/") && !path.contains(":");
    }

    private byte[] encode(Batch batch) {
        Map<String, Integer> packs = new LinkedHashMap<>();
        batch.packs().forEach(pack -> packs.putIfAbsent(pack, packs.size()));
        int next = size() + 1;
        for (Input input : batch.inputs()) {
            if (input.number() < 1 || input.number() > next) {
                throw new IllegalArgumentException("input " + input.number() + " comes where " + next + " is due");
            }
            next = Math.max(next, input.number() + 1);
            if (input.extent() != null) {
                packs.putIfAbsent(input.extent().pack(), packs.size());
            } else if (input.inPlace() != null) {
                packs.putIfAbsent(InPlaceFields.sharedAddress(input.inPlace(), input.member()), packs.size());
            }
        }
        Encoder out = new Encoder().number(BATCH).text(Json.line(batch.state())).text(batch.sourceRecord());
        out.number(packs.size());
        packs.keySet().forEach(path -> out.bytes(RawNames.encode(path)));
        for (Input input : batch.inputs()) {
            out.number(input.number()).number(input.supersedes()).text(input.problem());
            // The member is nearly always the name, or the name and a suffix.
            boolean suffixed = input.member().startsWith(input.name());
            boolean described =
                    input.attributes().isKnown() || !input.attributes().equals(InputAttributes.NONE);
            InPlace place = input.inPlace();
            out.text(input.name())
                    .number((suffixed ? SUFFIXED : 0)
                            | (input.row() ? ROW : 0)
                            | (described ? WITH_ATTRIBUTES : 0)
                            | (place != null ? IN_PLACE : 0));
            out.text(suffixed ? input.member().substring(input.name().length()) : input.member());
            Extent extent = input.extent();
            out.optional(extent == null ? -1 : requireNonNull(packs.get(extent.pack())));
            if (extent != null) {
                extent.writeTo(out);
            }
            if (described) {
                out.attributes(input.attributes());
            }
            if (place != null) {
                out.number(requireNonNull(packs.get(InPlaceFields.sharedAddress(place, input.member()))));
                InPlaceFields.write(place, out);
            }
        }
        return out.toBytes();
    }

    private static Input decode(Decoder in, List<String> packs) {
        int number = in.integer();
        int supersedes = in.integer();
        String problem = in.text();
        String name = in.text();
        int flags = in.integer();
        String member = (flags & SUFFIXED) != 0 ? name.concat(in.text()) : in.text();
        int pack = (int) in.optional();
        Extent extent = pack < 0 ? null : Extent.read(packs.get(pack), in);
        InputAttributes attributes = attributes(in, flags);
        InPlace place = (flags & IN_PLACE) == 0 ? null : InPlaceFields.read(packs.get(in.integer()), member, in);
        return new Input(number, name, member, extent, place, problem, supersedes, (flags & ROW) != 0, attributes);
    }

    private static InputAttributes attributes(Decoder in, int flags) {
        return (flags & WITH_ATTRIBUTES) == 0 ? InputAttributes.NONE : in.attributes();
    }

    /**
     * Passes over what {@link #decode} reads after the problem, and notes the flags. Opening a catalog need not make
     * the strings.
     */
    private void skim(int number, Decoder in, List<String> packs) {
        in.skipBytes();
        int flags = in.integer();
        in.skipBytes();
        if (in.optional() >= 0) {
            largest = Math.max(largest, Extent.read("", in).size());
        }
        attributes(in, flags);
        rows.set(number, (flags & ROW) != 0);
        inPlace.set(number, (flags & IN_PLACE) != 0);
        if ((flags & IN_PLACE) != 0) {
            unfetched.set(number, packs.get(in.integer()).isEmpty());
            InPlaceFields.read("", "", in);
        }
    }

    private static List<String> readPacks(Decoder in) {
        List<String> packs = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) {
            packs.add(RawNames.decode(in.bytes()));
        }
        return packs;
    }

    private synchronized void apply(byte[] record) {
        Decoder in = new Decoder(record);
        int type = in.integer();
        if (type == MOVE) {
            order.read(in);
            return;
        } else if (type != BATCH) {
            throw FormatVersions.tooNew("the catalog");
        }
        int before = size;
        state = in.text();
        sourceRecords.add(in.text());
        List<String> packs = readPacks(in);
        while (in.hasMore()) {
            long place = (long) records.size() << 32 | in.position();
            int number = in.integer();
            superseded.set(in.integer());
            bad.set(number, in.skipBytes() > 0);
            skim(number, in, packs);
            if (number > places.length) {
                places = Arrays.copyOf(places, places.length + places.length / 2);
            }
            places[number - 1] = place;
            size = Math.max(size, number);
        }
        order.toEnd(before + 1, size - before);
        records.add(record);
        packsOfRecord.add(packs);
    }
}
