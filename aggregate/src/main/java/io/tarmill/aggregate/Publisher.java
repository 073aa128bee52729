package io.tarmill.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.store.Activity;
import io.tarmill.store.Job;
import io.tarmill.store.JobFolder;
import io.tarmill.store.JobSpec;
import io.tarmill.store.Json;
import io.tarmill.store.Lease;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.view.JobAddress;
import io.tarmill.store.view.JobStatus;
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
import org.jspecify.annotations.Nullable;

/** Replaces the files that users read. Only the driver does, and only while it holds the lease. */
final class Publisher {
    /**
     * Lies there while aggregates are ahead of {@code summary.json}, and names them. If a run ends in between, the next
     * one knows not to believe the summary.
     */
    private static final String IN_FLUX = "partials/publishing.json";

    private record InFlux(Set<String> aggregates) {}

    private final Job job;
    private final JobSpec spec;
    private final JobFolder folder;
    private final Storage storage;
    private final Lease lease;
    private final JobAddress address;
    private final Setup setup;
    private final Set<String> possiblyStored = new TreeSet<>();
    private Summary.Published published;
    private boolean trusted;

    Publisher(Job job, JobSpec spec, Lease lease, JobAddress address, Setup setup) throws IOException {
        this.job = job;
        this.spec = spec;
        this.lease = lease;
        this.address = address;
        this.setup = setup;
        folder = job.folder();
        storage = folder.storage();
        published = Summary.Published.read(folder);
        possiblyStored.addAll(published.aggregates().keySet());
        Optional<InFlux> inFlux = Json.read(storage, folder.path(IN_FLUX), InFlux.class);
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

    /** The outputs whose stored aggregate is not that of this content. */
    Set<String> outdated(String content) throws IOException {
        Set<String> outdated = new TreeSet<>();
        for (String output : setup.reducers().keySet()) {
            Summary.Aggregate known = published.aggregates().get(output);
            if (!trusted
                    || known == null
                    || !published.content().equals(content)
                    || storage.stat(path(output))
                            .filter(file -> file.size() == known.size())
                            .isEmpty()) {
                outdated.add(output);
            }
        }
        return outdated;
    }

    /** Writes these aggregates from these partials. None is replaced before all are written. */
    void aggregates(Set<String> outputs, List<String> keys, String content, int covered, Runnable checkpoint)
            throws IOException {
        job.ledger().flush();
        deleteDropped();
        Map<String, Summary.Aggregate> aggregates = new TreeMap<>(published.aggregates());
        aggregates.keySet().retainAll(setup.reducers().keySet());
        try (Closer open = new Closer()) {
            List<Upload> uploads = new ArrayList<>();
            List<Folding> foldings = outputs.isEmpty() ? List.of() : setup.foldings();
            List<String> sections = List.copyOf(setup.reducers().keySet());
            for (String output : outputs) {
                int section = sections.indexOf(output);
                Upload upload = open.add(storage.replace(path(output)));
                OutputStream buffered = new BufferedOutputStream(upload, 1 << 18);
                Metered out = new Metered(buffered, checkpoint);
                setup.partials()
                        .read(keys, section, parts -> foldings.get(section).render(parts, out));
                buffered.flush();
                String how = requireNonNull(setup.reducers().get(output));
                aggregates.put(output, new Summary.Aggregate(how, out.size(), out.crc32c()));
                uploads.add(upload);
            }
            if (!uploads.isEmpty()) {
                trusted = false;
                possiblyStored.addAll(outputs);
                replace(IN_FLUX, out -> out.write(Json.pretty(new InFlux(possiblyStored))), checkpoint);
            }
            for (Upload upload : uploads) {
                upload.commit();
            }
        }
        published = new Summary.Published(covered, aggregates, content);
        trusted = true;
    }

    private void deleteDropped() throws IOException {
        for (String output : List.copyOf(possiblyStored)) {
            if (!setup.reducers().containsKey(output) && Reducers.staysInside(output)) {
                lease.confirm();
                storage.delete(path(output));
                // Its folders may stand in the way of another aggregate.
                for (int slash = output.lastIndexOf('/'); slash > 0; slash = output.lastIndexOf('/', slash - 1)) {
                    String parent = path(output.substring(0, slash));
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

    /** Writes the three reports, {@code summary.json} last. */
    void reports(@Nullable Activity run, long outputsRead, String aggregateError, Runnable checkpoint)
            throws IOException {
        JobStatus status = JobStatus.of(job, address, run);
        job.ledger().flush();
        replace("failed.csv", out -> FailedCsv.write(job, status.failures(), out), checkpoint);
        Summary summary = Summary.of(status, published, outputsRead, aggregateError);
        checkpoint.run();
        String page = Report.of(job, spec, address, status, summary);
        replace("report.html", out -> out.write(page.getBytes(UTF_8)), checkpoint);
        replace(Summary.FILE, out -> out.write(Json.pretty(summary)), checkpoint);
        if (trusted) {
            storage.delete(folder.path(IN_FLUX));
        }
    }

    private void replace(String file, Content content, Runnable checkpoint) throws IOException {
        try (Upload upload = storage.replace(folder.path(file))) {
            content.writeTo(new Metered(upload, checkpoint));
            lease.confirm();
            checkpoint.run();
            upload.commit();
        }
    }

    private String path(String output) {
        return folder.path("aggregate/" + output);
    }
}
