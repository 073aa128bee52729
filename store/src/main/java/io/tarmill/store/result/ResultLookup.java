package io.tarmill.store.result;

import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.State;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds among all that a job has stored the result that a unit would get: one that this version of the program made of
 * the same names and bytes. So a file or a version that comes back needs no call. For one thread.
 */
public final class ResultLookup {
    /** Among files that all have the same bytes, no more than so many are looked at. */
    private static final int MOST_ALIKE = 16;

    private final Job job;
    private final String version;
    private final Set<String> packs;

    /** No unit from this one on has had an attempt. */
    private final int firstNew;

    /** The units that have had attempts and are not yet in the chains, because they still count. */
    private final BitSet unchained = new BitSet();

    private final Chains byIdentity;
    /** For units in place, by what their attempts have read. */
    private final Chains byReadIdentity;

    private final Chains byStorage;
    private final Chains byContentAndBaseName;

    /** The units that count no more, by a hash. */
    private static final class Chains {
        private final LongTable last = new LongTable();
        private final int[] before;

        Chains(int units) {
            before = new int[units + 1];
        }

        void add(long hash, int unit) {
            before[unit] = (int) last.put(hash, unit);
        }

        IntStream of(long hash) {
            return IntStream.iterate((int) last.get(hash), unit -> unit != 0, unit -> before[unit]);
        }
    }

    private boolean anyChained;

    /** It knows the attempts that the ledger has now. */
    public ResultLookup(Job job, String version) throws IOException {
        this.job = job;
        this.version = version;
        int units = Math.min(job.units().size(), job.ledger().highestInput());
        firstNew = units + 1;
        unchained.set(1, firstNew);
        byIdentity = new Chains(units);
        byReadIdentity = new Chains(units);
        byStorage = new Chains(units);
        byContentAndBaseName = new Chains(units);
        // gc deletes a pack of which nothing counts, and tells the ledger nothing.
        packs = job.folder().storage().list(job.folder().results()).stream()
                .map(Storage.Item::path)
                .collect(Collectors.toSet());
        catchUp();
    }

    /** Takes in the units that have ceased to count. Call it before asking about those that came in their place. */
    public void catchUp() {
        BitSet former = (BitSet) unchained.clone();
        former.andNot(job.units().counting());
        unchained.andNot(former);
        former.stream()
                .filter(number -> job.ledger().deciding(number).isPresent())
                .forEach(number -> {
                    Unit unit = job.units().get(number);
                    byIdentity.add(unit.identity(), number);
                    job.ledger().history(number).stream()
                            .filter(entry -> entry.outcome().unit() == number)
                            .mapToLong(entry -> entry.outcome().identity())
                            .filter(read -> read != 0 && read != unit.identity())
                            .findAny()
                            .ifPresent(read -> byReadIdentity.add(read, number));
                    byStorage.add(unit.storage(), number);
                    byContentAndBaseName.add(contentAndBaseName(unit), number);
                    anyChained = true;
                });
    }

    /** The latest result, done or failed, that is not stale for this unit. */
    public Optional<Ledger.Reuse> current(int unit) {
        boolean isNew = !anyChained && unit >= firstNew;
        return isNew ? Optional.empty() : latest(alike(unit), unit, this::isOfThisVersion, false);
    }

    /** The latest success of any version for the same names and bytes, as they were stored before. */
    public Optional<Ledger.Reuse> kept(int unit) {
        return latest(alike(unit).skip(1), unit, entry -> entry.outcome().succeeded(), false);
    }

    /** The latest success that another version made of this unit, or else any version of it under a former name. */
    public Optional<Ledger.Reuse> stale(int unit) {
        Predicate<Ledger.Entry> succeeded = entry -> entry.outcome().succeeded();
        return latest(alike(unit), unit, succeeded, false)
                .or(() -> underFormerName(unit)
                        .flatMap(done -> latest(IntStream.of(done.outcome().unit()), unit, succeeded, true)));
    }

    /**
     * The attempt that decided a unit before it was renamed: that of the one with its bytes which was done, and has
     * ceased to count since the job's last run. There is none if several could be meant.
     */
    public Optional<Ledger.Entry> underFormerName(int unit) {
        List<Ledger.Entry> done = withSameBytes(unit)
                .filter(other -> job.ledger().state(other) == State.DONE)
                .mapToObj(job.ledger()::deciding)
                .flatMap(Optional::stream)
                .toList();
        boolean clear = done.stream().map(Ledger.Entry::outcome).distinct().count() == 1;
        return clear ? Optional.of(done.get(0)) : Optional.empty();
    }

    /** Whether this version has made a result of a unit's bytes under a name that counts no more. */
    public boolean hasRunUnderFormerName(int unit) {
        return withSameBytes(unit).anyMatch(other -> stored(other, other).anyMatch(this::isOfThisVersion));
    }

    /** A checksum alone would pair some of many files by chance. The members of a renamed archive are stored anew. */
    private IntStream withSameBytes(int number) {
        if (!anyChained) {
            return IntStream.empty();
        }
        Unit unit = job.units().get(number);
        int[] sharing = byStorage.of(unit.storage()).limit(MOST_ALIKE).toArray();
        return sharing.length > 0
                ? Arrays.stream(sharing)
                : byContentAndBaseName.of(contentAndBaseName(unit)).limit(MOST_ALIKE);
    }

    private static long contentAndBaseName(Unit unit) {
        return Hashes.then(unit.content(), Hashes.of(SlashPaths.base(unit.name())));
    }

    /** The unit itself comes first. */
    private IntStream alike(int unit) {
        if (!anyChained) {
            return IntStream.of(unit);
        }
        long identity = job.units().get(unit).identity();
        return IntStream.concat(
                IntStream.of(unit), IntStream.concat(byIdentity.of(identity), byReadIdentity.of(identity)));
    }

    private Optional<Ledger.Reuse> latest(IntStream units, int unit, Predicate<Ledger.Entry> fits, boolean renamed) {
        return units.boxed()
                .sorted(Comparator.reverseOrder())
                .flatMap(other -> stored(other, unit))
                .filter(fits)
                .findFirst()
                .map(entry -> new Ledger.Reuse(entry, renamed));
    }

    private Stream<Ledger.Entry> stored(int madeFor, int unit) {
        return job.ledger().reusable(madeFor, unit).stream()
                .filter(entry -> packs.contains(entry.origin().pack()));
    }

    private boolean isOfThisVersion(Ledger.Entry entry) {
        return entry.origin().version().equals(version);
    }
}
