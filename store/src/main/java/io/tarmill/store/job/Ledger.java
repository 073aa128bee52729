package io.tarmill.store.job;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Journal;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.FormatVersions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The log of a job's attempts and revocations. A change shows at once, and is stored by the next {@link #flush}; a
 * crash in between loses nothing, since the next run adopts the packs. Safe for many threads.
 */
public final class Ledger {
    private static final int ATTEMPTS = 1;
    private static final int REOPEN = 2;
    private static final int PARDON = 3;
    private static final int REJECT = 4;
    private static final int REDUCERS = 5;
    private static final int START_OVER = 6;
    private static final int REPACK = 7;

    private static final int SET_ASIDE = 8;
    private static final int REUSE = 9;

    /** An attempt at a unit. If it is reused, the outcome has the number that it was made for. */
    public record Entry(int unit, Origin origin, Outcome outcome) {
        public ResultRef ref(String name) {
            return new ResultRef(unit, name, origin.pack(), origin.packSize(), outcome.unit());
        }
    }

    /** An earlier attempt that is to decide a pending unit. */
    public record Reuse(Entry attempt, boolean renamed) {}

    private final Journal journal;
    private final FileStates states = new FileStates();
    private final List<Origin> origins = new ArrayList<>();

    /** For each pack that took the place of another, the inputs whose attempts it kept. */
    private final Map<String, Set<Integer>> repacked = new HashMap<>();

    private final List<byte[]> slices = new ArrayList<>();
    private final List<byte[]> unflushed = new ArrayList<>();
    /** Three numbers for each attempt: its slice, its position in that record, and the same file's attempt before. */
    private int[] attempts = new int[3 * 1024];

    /** The attempts that are only copies of earlier ones. */
    private final BitSet copies = new BitSet();

    private int attemptCount;
    private long generation;
    private String reducers = "";
    private long changes;
    private @Nullable Lease lease;

    public Ledger(Storage storage, String folder) {
        journal = new Journal(storage, folder, this::apply);
    }

    public void claim(Lease held, Journal.Mend mend) throws IOException {
        journal.claim(held, mend);
        lease = held;
    }

    public Journal journal() {
        return journal;
    }

    /** Reads what another process has added. */
    public void refresh() throws IOException {
        synchronized (journal) {
            journal.refresh();
        }
    }

    /** Records the attempts of one slice. A file that has failed {@code maxAttempts} times is given up. */
    public void record(Origin origin, List<Outcome> outcomes, int maxAttempts) {
        Encoder out = new Encoder().number(ATTEMPTS).text(origin.pack()).number(origin.packSize());
        out.text(origin.machine()).text(origin.version()).number(maxAttempts);
        outcomes.forEach(outcome -> outcome.writeTo(out));
        add(out);
    }

    /** Makes files pending again, and begins a generation: packs of earlier epochs are no longer adopted. */
    public void reopen(IntStream inputs) {
        Encoder out = new Encoder().number(REOPEN).number(requireNonNull(lease).epoch());
        inputs.forEach(out::number);
        add(out);
    }

    /** Makes units pending. Unlike after {@link #reopen}, their results can be {@link #reuse reused}. */
    public void setAside(BitSet units) {
        if (!units.isEmpty()) {
            Encoder out = new Encoder().number(SET_ASIDE);
            units.stream().forEach(out::number);
            add(out);
        }
    }

    /** Lets attempts that {@link #reusable} has given decide their units. */
    public void reuse(List<Reuse> found) {
        if (!found.isEmpty()) {
            Encoder out = new Encoder().number(REUSE);
            String pack = "";
            for (Reuse each : found) {
                Entry attempt = each.attempt();
                out.number(attempt.unit()).number(attempt.outcome().unit()).number(each.renamed() ? 1 : 0);
                out.text(
                        attempt.origin().pack().equals(pack)
                                ? ""
                                : attempt.origin().pack());
                pack = attempt.origin().pack();
            }
            add(out);
        }
    }

    /** The attempts that have decided the unit {@code madeFor} and could decide {@code unit}, the latest first. */
    public synchronized List<Entry> reusable(int madeFor, int unit) {
        return indexes(madeFor)
                .filter(index -> states.isReusable(index, madeFor, unit))
                .mapToObj(index -> entry(unit, index))
                .filter(entry -> !wasFreed(entry))
                .toList();
    }

    /** Takes from files their checkpoints and raised limits. */
    public void startOver(List<Integer> inputs) {
        Encoder out = new Encoder().number(START_OVER);
        inputs.forEach(out::number);
        add(out);
    }

    /** Takes back one failed attempt for each time that a file is named. */
    public void pardon(List<Integer> inputs) {
        Encoder out = new Encoder().number(PARDON);
        inputs.forEach(out::number);
        add(out);
    }

    /** Fails a done file as {@code bad-output}, unless its outputs are no longer those in {@code pack}. */
    public void reject(int unit, String pack, String why) {
        add(new Encoder().number(REJECT).number(unit).text(pack).text(why));
    }

    /** Says which reducers judge the outputs from now on. Any other than before lifts every rejection. */
    public synchronized void useReducers(String identity) {
        if (!identity.equals(reducers)) {
            add(new Encoder().number(REDUCERS).text(identity));
        }
    }

    /** Says that the attempts in one pack are now in another, as far as they are those of the {@code kept} inputs. */
    public void repack(String old, Origin now, Set<Integer> kept) {
        Encoder out = new Encoder().number(REPACK).text(old).text(now.pack()).number(now.packSize());
        kept.forEach(out::number);
        add(out);
    }

    /** Whether an attempt's outputs and logs are no longer stored. */
    public synchronized boolean wasFreed(Entry attempt) {
        Set<Integer> kept = repacked.get(attempt.origin().pack());
        return kept != null && !kept.contains(attempt.outcome().unit());
    }

    /** Stores all changes so far for good. After a failure it can be called again. */
    public void flush() throws IOException {
        synchronized (journal) {
            List<byte[]> records;
            synchronized (this) {
                records = List.copyOf(unflushed);
            }
            if (!records.isEmpty()) {
                journal.append(records, requireNonNull(lease), () -> stored(records.size()));
            }
        }
    }

    /** Rises with every change. */
    public synchronized long changes() {
        return changes;
    }

    /** How many {@link #entries} there are. */
    public synchronized int attemptsMade() {
        return attemptCount - copies.cardinality();
    }

    /** The epoch in which files were last reopened. */
    public synchronized long generation() {
        return generation;
    }

    /** No input with a higher number has had an attempt. */
    public synchronized int highestInput() {
        return states.highestInput();
    }

    /** One for each recorded slice, oldest first. */
    public synchronized List<Origin> origins() {
        return List.copyOf(origins);
    }

    public synchronized State state(int unit) {
        return states.state(unit);
    }

    /** How often the program was run on a file, less the attempts that were pardoned or not counted. */
    public synchronized int attempts(int unit) {
        return states.attempts(unit);
    }

    public synchronized ResumePoint resumePoint(int unit) {
        return states.resumePoint(unit);
    }

    /** Those of all files whose next attempt may differ from their first. */
    public synchronized Map<Integer, ResumePoint> resumePoints() {
        return states.resumePoints();
    }

    /** Whether an attempt at a file has failed since it was last reopened. */
    public synchronized boolean hasFailed(int unit) {
        return states.failures(unit) > 0;
    }

    /** Its counted failures since it was last opened. */
    public synchronized int failures(int unit) {
        return states.failures(unit);
    }

    /** Where a file's outputs are, if it has some: it is done, or a reducer rejected them. */
    public synchronized @Nullable Origin outputsOf(int unit) {
        int index = states.counted(unit);
        return index == FileStates.NONE ? null : origins.get(attempts[3 * index]);
    }

    /** The same, with all that is needed to read them. */
    public synchronized Optional<ResultRef> outputs(int unit, IntFunction<String> names) {
        int index = states.counted(unit);
        if (index == FileStates.NONE) {
            return Optional.empty();
        }
        Origin origin = origins.get(attempts[3 * index]);
        int storedAs = copies.get(index) ? outcome(index).unit() : unit;
        return Optional.of(new ResultRef(unit, names.apply(unit), origin.pack(), origin.packSize(), storedAs));
    }

    /** Whether no file at all can be {@link #isStale stale}, which is quick to tell. */
    public synchronized boolean knowsOnly(String version) {
        return !states.anyRenamed()
                && origins.stream().allMatch(origin -> origin.version().equals(version));
    }

    /** Whether a done or failed file is so by another version of the program than this, or under another name. */
    public synchronized boolean isStale(int unit, String version) {
        return states.state(unit) != State.PENDING
                && (states.isRenamed(unit) || !version(unit).equals(version));
    }

    /** The version of the program that made a file's outputs, or else its latest attempt. It must have had one. */
    public synchronized String version(int unit) {
        int index = states.counted(unit) == FileStates.NONE ? states.latest(unit) : states.counted(unit);
        return states.version(unit, origins.get(attempts[3 * index]).version());
    }

    /** The attempt that gave a file its outputs; or else its latest, if it has had one. */
    public synchronized Optional<Entry> deciding(int unit) {
        int index = states.counted(unit) == FileStates.NONE ? states.latest(unit) : states.counted(unit);
        return index == FileStates.NONE ? Optional.empty() : Optional.of(entry(unit, index));
    }

    /** Why a reducer rejected a file's outputs. */
    public synchronized Optional<String> rejection(int unit) {
        return Optional.ofNullable(states.rejection(unit));
    }

    /** Every attempt at a file, oldest first. */
    public synchronized List<Entry> history(int unit) {
        // One that was reused stands where it last counted.
        List<Entry> history = new ArrayList<>(
                indexes(unit).mapToObj(index -> entry(unit, index)).distinct().toList());
        Collections.reverse(history);
        return history;
    }

    /** How long a unit's latest version has worked on it since the success before. */
    public long latestMillis(int unit) {
        List<Entry> history = history(unit);
        long millis = 0;
        for (int at = history.size() - 1; at >= 0; at--) {
            Entry attempt = history.get(at);
            boolean sameVersion = attempt.origin()
                    .version()
                    .equals(history.get(history.size() - 1).origin().version());
            if (at < history.size() - 1 && (attempt.outcome().succeeded() || !sameVersion)) {
                break;
            }
            millis += Math.max(attempt.outcome().wallMillis(), 0);
        }
        return millis;
    }

    /** Every attempt at any file, in the order of recording. */
    public synchronized Stream<Entry> entries() {
        BitSet copied = (BitSet) copies.clone();
        return IntStream.range(0, attemptCount)
                .filter(index -> !copied.get(index))
                .mapToObj(this::original);
    }

    public synchronized BitSet inState(State state, BitSet inputs, BitSet bad) {
        return states.inState(state, inputs, bad);
    }

    public synchronized BitSet remarked(Remark remark, BitSet inputs, BitSet bad) {
        return states.remarked(remark, inputs, bad);
    }

    public synchronized FileCounts count(BitSet inputs, BitSet bad) {
        int done = inState(State.DONE, inputs, bad).cardinality();
        int failed = inState(State.FAILED, inputs, bad).cardinality();
        return new FileCounts(done, failed, inputs.cardinality() - done - failed);
    }

    public synchronized Map<String, Integer> versions(BitSet inputs, BitSet bad) {
        Map<String, Integer> versions = new LinkedHashMap<>();
        inState(State.DONE, inputs, bad).stream().forEach(unit -> versions.merge(version(unit), 1, Integer::sum));
        return versions;
    }

    /** Those of a unit's attempts, the latest first. */
    private IntStream indexes(int unit) {
        return IntStream.iterate(
                states.latest(unit), index -> index != FileStates.NONE, index -> attempts[3 * index + 2]);
    }

    private synchronized Entry original(int index) {
        Outcome outcome = outcome(index);
        return new Entry(outcome.unit(), origins.get(attempts[3 * index]), outcome);
    }

    private Entry entry(int unit, int index) {
        return new Entry(unit, origins.get(attempts[3 * index]), outcome(index));
    }

    private Outcome outcome(int index) {
        return Outcome.read(new Decoder(slices.get(attempts[3 * index]), attempts[3 * index + 1]));
    }

    private synchronized void add(Encoder out) {
        byte[] record = out.toBytes();
        apply(record);
        unflushed.add(record);
    }

    private synchronized void stored(int count) {
        unflushed.subList(0, count).clear();
    }

    private synchronized void apply(byte[] record) {
        Decoder in = new Decoder(record);
        switch (in.integer()) {
            case ATTEMPTS -> applyAttempts(record, in);
            case REOPEN -> {
                generation = in.number();
                forEachInput(in, unit -> states.reopen(unit, attemptCount));
            }
            case SET_ASIDE -> forEachInput(in, states::setAside);
            case REUSE -> applyReuse(in);
            case START_OVER -> forEachInput(in, states::startOver);
            case REPACK -> applyRepack(in);
            case PARDON -> forEachInput(in, states::pardon);
            case REJECT -> {
                int unit = in.integer();
                Origin origin = outputsOf(unit);
                if (origin != null && origin.pack().equals(in.text())) {
                    states.reject(unit, in.text());
                }
            }
            case REDUCERS -> {
                reducers = in.text();
                states.liftRejections();
            }
            default -> throw FormatVersions.tooNew("the ledger");
        }
        changes++;
    }

    private void applyRepack(Decoder in) {
        String old = in.text();
        String pack = in.text();
        long size = in.number();
        Set<Integer> kept = new HashSet<>();
        forEachInput(in, kept::add);
        repacked.put(pack, kept);
        origins.replaceAll(origin ->
                origin.pack().equals(old) ? new Origin(pack, size, origin.machine(), origin.version()) : origin);
    }

    private void applyAttempts(byte[] record, Decoder in) {
        origins.add(
                new Origin(in.text(), in.number(), in.text().intern(), in.text().intern()));
        slices.add(record);
        int maxAttempts = in.integer();
        while (in.hasMore()) {
            int index = newAttempt(slices.size() - 1, in.position());
            attempts[3 * index + 2] = states.attempt(
                    Outcome.read(in),
                    index,
                    maxAttempts,
                    origins.get(origins.size() - 1).version());
        }
    }

    /** An attempt that damage has cost the ledger is passed over, and its unit stays pending. */
    private void applyReuse(Decoder in) {
        String pack = "";
        while (in.hasMore()) {
            int unit = in.integer();
            int madeFor = in.integer();
            boolean renamed = in.integer() == 1;
            String other = in.text();
            pack = other.isEmpty() ? pack : other;
            for (int found : indexes(madeFor).toArray()) {
                if (!copies.get(found)
                        && origins.get(attempts[3 * found]).pack().equals(pack)) {
                    int index = newAttempt(attempts[3 * found], attempts[3 * found + 1]);
                    copies.set(index);
                    attempts[3 * index + 2] = states.reuse(unit, index, outcome(found), renamed);
                    break;
                }
            }
        }
    }

    private int newAttempt(int slice, int position) {
        if (3 * attemptCount == attempts.length) {
            attempts = Arrays.copyOf(attempts, 3 * (attemptCount + attemptCount / 2));
        }
        attempts[3 * attemptCount] = slice;
        attempts[3 * attemptCount + 1] = position;
        return attemptCount++;
    }

    private static void forEachInput(Decoder in, IntConsumer action) {
        while (in.hasMore()) {
            action.accept(in.integer());
        }
    }
}
