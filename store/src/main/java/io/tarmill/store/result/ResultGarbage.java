package io.tarmill.store.result;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Software;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.pack.PackIndex;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.workspace.Garbage;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.StoredShipments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a job holds beside the results that count and the failed attempts at the units that count. A pack that holds
 * both kinds is written again. The ledger is written only when some garbage is freed.
 */
public final class ResultGarbage {
    private final Job job;
    private final Storage storage;

    /** The attempts that decide other units than those that they were made for, each by its pack and number. */
    private final LongTable reused = new LongTable();

    public ResultGarbage(Job job) {
        this.job = job;
        storage = job.folder().storage();
    }

    public List<Garbage> find() throws IOException {
        job.numbers()
                .mapToObj(job.ledger()::deciding)
                .flatMap(Optional::stream)
                .filter(entry -> entry.unit() != entry.outcome().unit())
                .filter(entry -> job.state(entry.unit()) != State.PENDING)
                .forEach(entry ->
                        reused.put(keyOf(entry.outcome(), entry.origin().pack()), 1));
        // For each pack, how many of its attempts are to go and how many to stay.
        Map<String, int[]> counts = new HashMap<>();
        Set<String> versions = new HashSet<>();
        job.folder()
                .spec()
                .ifPresent(spec -> versions.add(Software.baseOf(spec.shipping().version())));
        job.ledger().entries().filter(entry -> !job.ledger().wasFreed(entry)).forEach(entry -> {
            boolean stays = stays(entry.outcome(), entry.origin().pack());
            counts.computeIfAbsent(entry.origin().pack(), pack -> new int[2])[stays ? 1 : 0]++;
            if (stays) {
                versions.add(Software.baseOf(entry.origin().version()));
            }
        });
        List<Garbage> found = new ArrayList<>();
        for (Storage.Item file : storage.walk(job.folder().results())) {
            int[] count = counts.get(file.path());
            if (count == null ? isUseless(file) : count[1] == 0) {
                found.add(Garbage.whole(storage, file));
            } else if (count != null && count[0] > 0 && !couldBeAdopted(file)) {
                found.add(new Garbage(file.size() * count[0] / (count[0] + count[1]), () -> repack(file)));
            }
        }
        StoredShipments.unneeded(
                        storage,
                        job.folder().path("programs"),
                        version -> version.startsWith("reducers-") || versions.contains(version))
                .forEach(file -> found.add(Garbage.whole(storage, file)));
        return found;
    }

    private static long keyOf(Outcome outcome, String pack) {
        return Hashes.then(Hashes.of(pack), outcome.unit());
    }

    private boolean stays(Outcome outcome, String pack) {
        Origin counted = job.ledger().outputsOf(outcome.unit());
        return reused.get(keyOf(outcome, pack)) != 0
                || (job.units().counts(outcome.unit())
                        && (!outcome.succeeded()
                                || (counted != null && counted.pack().equals(pack))));
    }

    /** For a file that the ledger does not know. */
    private boolean isUseless(Storage.Item file) throws IOException {
        try {
            return file.path().contains(Storage.UNFINISHED)
                    || (PackNames.epochOf(file.path()).isPresent() && !couldBeAdopted(file));
        } catch (DamagedException e) {
            return true;
        }
    }

    /** Whether the next run would record attempts from it, if the ledger did not know it. */
    private boolean couldBeAdopted(Storage.Item file) throws IOException {
        return PackNames.epochOf(file.path()).orElse(0) >= job.ledger().generation()
                && read(file).outcomes().stream()
                        .anyMatch(outcome -> job.units().counts(outcome.unit())
                                && job.ledger().state(outcome.unit()) == State.PENDING);
    }

    private ResultPack read(Storage.Item file) throws IOException {
        return new ResultPack(file.path(), file.size(), PackIndex.read(storage, file.path(), file.size()));
    }

    private long repack(Storage.Item file) throws IOException {
        ResultPack old = read(file);
        PackReader members = new PackReader(storage);
        Set<Integer> kept = new TreeSet<>();
        Origin now;
        try (ResultWriter writer = new ResultWriter(
                storage,
                PackNames.successor(file.path()),
                old.origin().machine(),
                old.origin().version())) {
            for (Outcome outcome : old.outcomes()) {
                if (stays(outcome, file.path())) {
                    writer.copy(old.result(outcome.unit()).orElseThrow(), members);
                    kept.add(outcome.unit());
                }
            }
            now = writer.commit();
        }

        job.ledger().repack(file.path(), now, kept);
        job.ledger().flush();
        storage.delete(file.path());
        return file.size() - now.packSize();
    }
}
