package io.tarmill.process.driver;

import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.pack.PackIndex;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.ResultPack;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Brings a job's ledger and its result packs back into agreement, after a crash or after {@code verify}. */
public final class PackAdoption {
    private PackAdoption() {}

    /**
     * Records the packs that an earlier run finished but never heard of, and deletes those that are of no use. Files
     * whose results are damaged become pending.
     */
    public static void run(Job job, Lease lease, int maxAttempts, Consumer<String> notes) throws IOException {
        JobFolder folder = job.folder();
        Storage storage = folder.storage();
        if (lease.epoch() > 1
                && folder.spec().isEmpty()
                && job.ledger().origins().isEmpty()) {
            // A job of this name may have been dropped while its executors were still at work.
            job.ledger().reopen(IntStream.empty());
        }
        Set<String> known = job.ledger().origins().stream().map(Origin::pack).collect(Collectors.toSet());
        List<String> useless = new ArrayList<>();
        int adopted = 0;
        for (Storage.Item item : storage.walk(folder.results())) {
            OptionalLong epoch = PackNames.epochOf(item.path());
            if (item.path().contains(Storage.UNFINISHED)) {
                useless.add(item.path());
            } else if (epoch.isPresent() && !known.contains(item.path())) {
                int attempts = epoch.getAsLong() < job.ledger().generation() ? 0 : adopt(job, item, maxAttempts);
                adopted += attempts;
                if (attempts == 0) {
                    useless.add(item.path());
                }
            }
        }
        if (adopted > 0) {
            notes.accept("recovered " + Words.count(adopted, "result") + " that the last run had not recorded");
        }
        Damage damage = folder.damage();
        Withdrawals.catchUp(job, lease.epoch(), damage.journal());
        if (!damage.packs().isEmpty()) {
            Set<String> damaged = Set.copyOf(damage.packs());
            job.ledger()
                    .reopen(job.numbers()
                            .filter(unit -> job.outputs(unit)
                                    .filter(ref -> damaged.contains(ref.pack()))
                                    .isPresent()));
            useless.addAll(damaged);
        }
        job.ledger().flush();
        // To a holder that was paused and replaced, its successor's packs would look unknown.
        lease.confirm();
        LiveFiles.of(folder).clear();
        for (String path : useless) {
            storage.delete(path);
        }
        if (damage.journal() || !damage.packs().isEmpty()) {
            folder.report(new Damage(List.of(), false, damage.aggregates()));
        }
    }

    /** Returns the number of attempts recorded: those at files that are still pending. */
    private static int adopt(Job job, Storage.Item item, int maxAttempts) throws IOException {
        ResultPack pack;
        try {
            PackIndex index = new PackReader(job.folder().storage()).check(item.path(), item.size());
            pack = new ResultPack(item.path(), item.size(), index);
        } catch (DamagedException e) {
            return 0;
        }
        List<Outcome> wanted = pack.outcomes().stream()
                .filter(outcome -> job.ledger().state(outcome.unit()) == State.PENDING)
                .toList();
        if (!wanted.isEmpty()) {
            job.ledger().record(pack.origin(), wanted, maxAttempts);
        }
        return wanted.size();
    }
}
