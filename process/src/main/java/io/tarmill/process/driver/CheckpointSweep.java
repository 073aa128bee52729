package io.tarmill.process.driver;

import io.tarmill.store.job.Outcome;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Deletes the checkpoints that no attempt will begin with. Safe for many threads. */
final class CheckpointSweep {
    private final Job job;
    private final Lease lease;
    private final Set<String> stored = ConcurrentHashMap.newKeySet();

    /** Takes over all that earlier runs have left, whether or not the ledger has heard of it. */
    CheckpointSweep(Job job, Lease lease) throws IOException {
        this.job = job;
        this.lease = lease;
        job.folder().storage().walk(job.folder().checkpoints()).forEach(item -> stored.add(item.path()));
    }

    /** Takes an outcome that the ledger has. */
    void saw(Outcome outcome) {
        if (outcome.consequence().saved() != null) {
            stored.add(outcome.consequence().saved().pack());
        }
    }

    /** A pack goes only when the ledger that does without it is stored. */
    void flushLedgerAndSweep() throws IOException {
        Set<String> unneeded = new HashSet<>(stored);
        if (!unneeded.isEmpty()) {
            unneeded.removeAll(job.checkpoints().keySet());
        }
        job.ledger().flush();
        if (!unneeded.isEmpty()) {
            // To a holder that was paused and replaced, its successor's checkpoints would look unneeded.
            lease.confirm();
        }
        for (String pack : unneeded) {
            job.folder().storage().delete(pack);
            stored.remove(pack);
        }
    }
}
