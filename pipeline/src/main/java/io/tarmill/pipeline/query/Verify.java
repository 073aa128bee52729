package io.tarmill.pipeline.query;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a whole workspace back against its checksums, and leaves a note of the damage for the next run to mend. */
public final class Verify {
    /**
     * How much was read, and a line for each thing that is damaged.
     *
     * @param away a line for each file of the source whose inputs in place can no longer be had
     */
    public record Findings(long packs, long bytes, List<String> damaged, int inPlace, List<String> away) {
        public List<String> lines() {
            return Stream.concat(damaged.stream(), away.stream()).toList();
        }
    }

    /** The part of {@code summary.json} that vouches for the aggregates. */
    record SummaryChecksums(@Nullable Map<String, Aggregate> aggregates) {}

    record Aggregate(long size, String crc32c) {}

    /** The inputs or results that depend on one file. */
    private record Contents(String first, long more) {
        String inWords() {
            return first + (more > 0 ? " and " + Words.number(more) + " more" : "");
        }

        Contents plus(Contents next) {
            return new Contents(first, more + 1 + next.more);
        }
    }

    private static final int STAMPS_AT_ONCE = 8;

    private final Workspace workspace;
    private final Storage storage;
    private final AtomicLong packs = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final Set<String> damaged = Collections.synchronizedSet(new TreeSet<>());

    private final Set<String> away = Collections.synchronizedSet(new TreeSet<>());
    private int inPlace;

    private Verify(Workspace workspace) {
        this.workspace = workspace;
        this.storage = workspace.storage();
    }

    public static Findings of(Workspace workspace, InPlaceSources sources) throws IOException {
        Verify verify = new Verify(workspace);
        verify.inputs(sources);
        for (String name : workspace.jobNames()) {
            verify.job(workspace.job(name));
        }
        return new Findings(
                verify.packs.get(),
                verify.bytes.get(),
                List.copyOf(verify.damaged),
                verify.inPlace,
                List.copyOf(verify.away));
    }

    private void inputs(InPlaceSources sources) throws IOException {
        Catalog catalog;
        try {
            catalog = workspace.checkedCatalog();
        } catch (DamagedException e) {
            damaged.add(e.finding());
            workspace.report(new Damage(List.of(), true, false));
            return;
        }
        Map<String, Contents> contents = new TreeMap<>();
        Map<StampedFile, Contents> files = new HashMap<>();
        catalog.inputs().forEach(input -> {
            if (input.extent() != null) {
                contents.merge(input.extent().pack(), new Contents(input.name(), 0), Contents::plus);
            } else if (input.inPlace() != null && !input.isUnfetched()) {
                files.merge(input.inPlace().file(), new Contents(input.name(), 0), Contents::plus);
                inPlace++;
            }
        });
        workspace.report(new Damage(check(contents), false, false));
        List<Map.Entry<StampedFile, Contents>> all = List.copyOf(files.entrySet());
        Threads.forEach("verify", all.size(), STAMPS_AT_ONCE, at -> {
            try {
                sources.check(all.get(at).getKey());
            } catch (InPlaceFailure e) {
                away.add(all.get(at).getValue().inWords() + " can no longer be had: " + e.getMessage());
            }
        });
    }

    private void job(JobFolder folder) throws IOException {
        Job job;
        try {
            Ledger ledger = folder.checkedLedger();
            if (workspace.damage().journal()) {
                return;
            }
            job = folder.over(workspace.catalog(), ledger);
        } catch (DamagedException e) {
            damaged.add(e.finding());
            folder.report(new Damage(List.of(), true, false));
            return;
        }
        Map<String, Contents> contents = new TreeMap<>();
        job.numbers()
                .mapToObj(job::outputs)
                .flatMap(Optional::stream)
                .forEach(ref -> contents.merge(ref.pack(), new Contents(ref.name(), 0), Contents::plus));
        // A live run deletes checkpoints as it goes.
        if (folder.run().isEmpty()) {
            job.checkpoints()
                    .forEach((pack, unit) -> contents.put(
                            pack, new Contents("a checkpoint of " + job.units().name(unit), 0)));
        }
        // It also replaces the aggregates before it replaces their checksums.
        folder.report(new Damage(check(contents), false, folder.run().isEmpty() && !aggregatesAreWhole(folder)));
    }

    /** Reads packs, and returns the damaged ones. */
    private List<String> check(Map<String, Contents> contents) throws IOException {
        List<Map.Entry<String, Contents>> all = List.copyOf(contents.entrySet());
        Set<String> bad = Collections.synchronizedSet(new TreeSet<>());
        Chunks.inParallel(all.size(), storage, (index, reader) -> {
            String pack = all.get(index).getKey();
            Contents files = all.get(index).getValue();
            try {
                long size = storage.stat(pack)
                        .orElseThrow(() -> new DamagedException(storage.describe(pack), "it is missing"))
                        .size();
                reader.members().check(pack, size);
                packs.incrementAndGet();
                bytes.addAndGet(size);
            } catch (DamagedException e) {
                bad.add(pack);
                damaged.add(e.finding() + "; it holds " + files.inWords());
            }
        });
        return List.copyOf(bad);
    }

    private boolean aggregatesAreWhole(JobFolder folder) throws IOException {
        int before = damaged.size();
        Map<String, Aggregate> aggregates = Json.read(storage, folder.path("summary.json"), SummaryChecksums.class)
                .map(SummaryChecksums::aggregates)
                .orElse(Map.of());
        for (Map.Entry<String, Aggregate> aggregate : aggregates.entrySet()) {
            String path = folder.path("aggregate/" + aggregate.getKey());
            Optional<Storage.Item> file = storage.stat(path);
            if (file.isEmpty()) {
                damaged.add(storage.describe(path) + " is damaged (it is missing)");
            } else if (!aggregate
                    .getValue()
                    .equals(new Aggregate(file.get().size(), HexFormat.of().toHexDigits(storage.checksum(path))))) {
                damaged.add(storage.describe(path) + " is damaged (it differs from summary.json's checksum)");
            }
        }
        return damaged.size() == before;
    }
}
