package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.io.MeteredOutputStream;
import io.tarmill.aggregate.reducer.Folding;
import io.tarmill.aggregate.reducer.HeadersInDoubt;
import io.tarmill.aggregate.reducer.Partials;
import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.aggregate.report.Summary;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.JobFolder;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Replaces the aggregates. Only the driver does, and only while it holds the lease. */
final class Publisher {
    /**
     * Lies there while aggregates are ahead of {@code summary.json}, and names them. If a run ends in between, the next
     * one knows not to believe the summary.
     */
    private final String inFluxFile;

    private record InFlux(Set<String> aggregates) {}

    private final JobFolder folder;
    private final Storage storage;
    private final Lease lease;
    private final Reports reports;
    private final ReducerSetup setup;
    private final Set<String> possiblyStored = new TreeSet<>();
    private Summary.Published published;
    private boolean trusted;

    Publisher(JobFolder folder, Lease lease, Reports reports, ReducerSetup setup) throws IOException {
        this.folder = folder;
        this.lease = lease;
        this.reports = reports;
        this.setup = setup;
        storage = folder.storage();
        inFluxFile = SlashPaths.base(setup.partialsFolder()) + "/publishing.json";
        published = reports.stored();
        possiblyStored.addAll(published.aggregates().keySet());
        Optional<InFlux> inFlux = Json.read(storage, folder.path(inFluxFile), InFlux.class);
        inFlux.ifPresent(left -> possiblyStored.addAll(left.aggregates()));
        trusted = inFlux.isEmpty();
    }

    Summary.Published published() {
        return published;
    }

    /** Has every aggregate written again. */
    void distrust() {
        trusted = false;
    }

    /** Whether any stored aggregate is not that of this content. */
    boolean isOutdated(String content) throws IOException {
        for (String output : setup.byFile().keySet()) {
            Summary.Aggregate known = published.aggregates().get(output);
            if (!trusted
                    || known == null
                    || !published.content().equals(content)
                    || storage.stat(path(output))
                            .filter(file -> file.size() == known.size())
                            .isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Makes the aggregates those of these partials. None is replaced before all are written. */
    void aggregates(List<String> keys, String content, int covered, Runnable cancelCheck) throws IOException {
        boolean outdated = isOutdated(content);
        deleteDropped();
        Map<String, Summary.Aggregate> aggregates = new TreeMap<>(published.aggregates());
        aggregates.keySet().retainAll(setup.byFile().keySet());
        if (outdated) {
            write(keys, aggregates, cancelCheck);
        }
        published = new Summary.Published(covered, aggregates, content);
        trusted = true;
    }

    /** Notes each aggregate in {@code written}. */
    private void write(List<String> keys, Map<String, Summary.Aggregate> written, Runnable cancelCheck)
            throws IOException {
        Partials partials = setup.partials();
        List<Folding> foldings = setup.foldings();

        List<Upload> uploads = new ArrayList<>();
        try {
            for (Map.Entry<String, String> reducer : setup.reducers().entrySet()) {
                String output = reducer.getKey();
                int section = uploads.size();
                String file = Reducers.fileOf(output, reducer.getValue());
                uploads.add(storage.replaceFenced(path(file)));
                OutputStream buffered = new BufferedOutputStream(uploads.get(section), 1 << 18);
                MeteredOutputStream out = new MeteredOutputStream(buffered, cancelCheck);
                try {
                    partials.read(keys, section, parts -> {
                        foldings.get(section).render(parts, out);
                        return out;
                    });
                } catch (HeadersInDoubt e) {
                    throw e.in(output);
                }
                buffered.flush();
                written.put(file, new Summary.Aggregate(reducer.getValue(), out.size(), out.crc32c()));
            }
            trusted = false;
            possiblyStored.addAll(written.keySet());
            reports.replace(inFluxFile, out -> out.write(Json.pretty(new InFlux(possiblyStored))), cancelCheck);
            for (Upload upload : uploads) {
                upload.commit();
            }
        } finally {
            uploads.forEach(IOUtils::closeQuietly);
        }
    }

    private void deleteDropped() throws IOException {
        for (String output : List.copyOf(possiblyStored)) {
            if (!setup.byFile().containsKey(output) && Reducers.isPlainPath(output)) {
                lease.confirm();
                storage.delete(path(output));
                // Its folders may stand in the way of another aggregate.
                for (String above = SlashPaths.parent(output); !above.isEmpty(); above = SlashPaths.parent(above)) {
                    String parent = path(above);
                    if (storage.children(parent).isEmpty()) {
                        storage.delete(parent);
                    }
                }
                possiblyStored.remove(output);
                Map<String, Summary.Aggregate> left = new TreeMap<>(published.aggregates());
                left.remove(output);
                published = new Summary.Published(published.covered(), left, "");
            }
        }
    }

    /** Writes the reports, after which the summary vouches for the aggregates again. */
    void reports(@Nullable Activity run, long outputsRead, String aggregateError, Runnable cancelCheck)
            throws IOException {
        reports.write(run, published, outputsRead, aggregateError, cancelCheck);
        if (trusted) {
            storage.delete(folder.path(inFluxFile));
        }
    }

    private String path(String output) {
        return setup.aggregatesFolder() + "/" + output;
    }
}
