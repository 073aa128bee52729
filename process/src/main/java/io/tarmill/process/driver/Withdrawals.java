package io.tarmill.process.driver;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.fs.Json;
import io.tarmill.store.job.ResumePoint;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes results back: for {@code --redo}, and when the catalog was cut, after which a number may stand for another
 * file. Each withdrawal is also kept outside the ledger, since mending a damaged ledger must not bring old results
 * back.
 */
public final class Withdrawals {
    private static final String FILE = "withdrawals.json";

    /**
     * Applies to the attempts made before an epoch.
     *
     * @param only the patterns of a redo; none means all
     * @param names in their place, the units of a sample
     * @param from for a cut of the catalog, the first number that was lost; 0 for a redo
     * @param staleFor set where format 2 recorded a {@code --redo-stale}, which the versions of the results now replace
     */
    record Withdrawal(
            long epoch,
            List<String> only,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Set<String> names,

            int from,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String staleFor) {}

    private Withdrawals() {}

    /** Makes the matching files pending, and returns how many had been run. */
    public static int redo(Job job, long epoch, List<String> only) throws IOException {
        return add(job, new Withdrawal(epoch, only, null, 0, null));
    }

    /** The same for some units. */
    public static int redo(Job job, long epoch, BitSet units) throws IOException {
        Set<String> names = units.stream().mapToObj(job.units()::name).collect(Collectors.toSet());
        return add(job, new Withdrawal(epoch, List.of(), names, 0, null));
    }

    /** Applies the cuts that this job has not heard of, and all earlier withdrawals if the ledger may lack some. */
    static void catchUp(Job job, long epoch, boolean ledgerWasMended) throws IOException {
        List<Withdrawal> stored = stored(job);
        long generation = job.ledger().generation();
        for (Withdrawal withdrawal : stored) {
            if (withdrawal.staleFor() == null && (ledgerWasMended || withdrawal.epoch() > generation)) {
                apply(job, withdrawal);
            }
        }
        List<Integer> cuts = job.folder().workspace().cuts();
        for (int i = (int) stored.stream().filter(one -> one.from() > 0).count(); i < cuts.size(); i++) {
            add(job, new Withdrawal(epoch, List.of(), null, cuts.get(i) + 1, null));
        }
    }

    private static int add(Job job, Withdrawal withdrawal) throws IOException {
        List<Withdrawal> all = new ArrayList<>(stored(job));
        all.add(withdrawal);
        job.folder().storage().replace(job.folder().path(FILE), Json.pretty(all));
        return apply(job, withdrawal);
    }

    private static int apply(Job job, Withdrawal withdrawal) throws IOException {
        Predicate<String> only =
                withdrawal.names() != null ? withdrawal.names()::contains : Globs.orAll(withdrawal.only());

        // Any group may have had a member among the inputs that a cut lost.
        int[] chosen = IntStream.rangeClosed(
                        job.units().areInputs() ? Math.max(withdrawal.from(), 1) : 1,
                        job.ledger().highestInput())
                .filter(unit -> job.ledger()
                        .deciding(unit)
                        .filter(entry ->
                                PackNames.epochOf(entry.origin().pack()).orElse(0) < withdrawal.epoch())
                        .isPresent())
                .filter(unit ->
                        unit > job.units().size() || only.test(job.units().name(unit)) || withdrawal.from() > 0)
                .toArray();
        Map<Integer, ResumePoint> points = job.ledger().resumePoints();
        List<Integer> begun =
                Arrays.stream(chosen).filter(points::containsKey).boxed().toList();

        if (!begun.isEmpty()) {
            job.ledger().startOver(begun);
        }
        // Those that count no more go too, or their results would count again when their files come back.
        job.ledger().reopen(Arrays.stream(chosen));
        job.ledger().flush();
        return (int) Arrays.stream(chosen).filter(job.units()::counts).count();
    }

    private static List<Withdrawal> stored(Job job) throws IOException {
        return Json.read(job.folder().storage(), job.folder().path(FILE), Withdrawal[].class)
                .map(List::of)
                .orElse(List.of());
    }
}
