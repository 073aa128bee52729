package io.tarmill.pipeline.query;

import io.tarmill.ingest.history.InputGarbage;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.result.ResultGarbage;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Garbage;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * {@code gc}. It holds every lease, and deletes a pack only once no journal needs it, so it may be killed at any time.
 */
public record GarbageCollection(Workspace workspace, Observer observer) {
    /** The bytes that were freed, or that would about be. */
    public record Freed(long inputBytes, long resultBytes, int files) {}

    public Freed run(boolean dry) throws IOException {
        List<Lease> leases = new ArrayList<>();
        try {
            List<JobFolder> folders =
                    workspace.jobNames().stream().map(workspace::job).toList();
            for (JobFolder folder : folders) {
                leases.add(folder.lease(observer::note));
                refuse(folder.damage());
            }
            Lease inputs = workspace
                    .leaseInputs(observer::note)
                    .orElseThrow(() -> TarmillException.storage("a run is reading the source into "
                            + workspace.storage().describe("") + ". Wait for it, or end it with `tarmill stop`."));
            leases.add(inputs);
            refuse(workspace.damage());
            Catalog catalog = dry ? workspace.catalog() : workspace.catalogForWriting(inputs);
            List<Garbage> results = new ArrayList<>();
            for (int at = 0; at < folders.size(); at++) {
                JobFolder folder = folders.get(at);
                results.addAll(new ResultGarbage(
                                folder.over(catalog, dry ? folder.ledger() : folder.ledgerForWriting(leases.get(at))))
                        .find());
            }
            List<Garbage> unused = new InputGarbage(workspace.storage(), catalog, inputs).find();
            return new Freed(free(unused, dry, leases), free(results, dry, leases), unused.size() + results.size());
        } finally {
            leases.forEach(Lease::close);
        }
    }

    private static long free(List<Garbage> found, boolean dry, List<Lease> leases) throws IOException {
        long bytes = 0;
        for (Garbage garbage : found) {
            for (Lease lease : leases) {
                lease.confirm();
            }
            bytes += dry ? garbage.bytes() : Math.max(garbage.freeing().get(), 0);
        }
        return bytes;
    }

    private static void refuse(Damage damage) {
        if (damage.journal() || !damage.packs().isEmpty()) {
            throw TarmillException.storage(
                    "verify has found damage. Run the job's `tarmill run` line first, which repairs it.");
        }
    }
}
