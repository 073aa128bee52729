package io.tarmill.pipeline.run;

import io.tarmill.aggregate.report.Reports;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import org.apache.commons.io.function.IOConsumer;

/** Keeps the reports of the jobs that are idle while their inputs change from claiming more than is so. */
final class OutdatedReports {
    private OutdatedReports() {}

    /** For before the first change. A job that is running looks after its own. */
    static void withdraw(Workspace workspace, Observer observer) throws IOException {
        forEachIdle(workspace, observer, folder -> {
            if (Reports.areFinal(folder)) {
                try (Lease lease = folder.lease(observer::note)) {
                    Reports.outdate(folder);
                }
            }
        });
    }

    /** Writes them anew, and says how to bring each job up to date. */
    static void correct(Workspace workspace, Catalog catalog, String work, Observer observer) throws IOException {
        forEachIdle(workspace, observer, folder -> {
            if (Reports.predate(catalog, folder)) {
                correct(folder, new JobAddress(work, folder.name()), observer);
            }
        });
    }

    private static void forEachIdle(Workspace workspace, Observer observer, IOConsumer<JobFolder> action)
            throws IOException {
        for (String name : workspace.jobNames()) {
            JobFolder folder = workspace.job(name);
            try {
                if (folder.run().isEmpty()) {
                    action.accept(folder);
                }
            } catch (IOException | TarmillException e) {
                observer.note("warning: the reports of job " + name + " may be out of date: " + e.getMessage());
            }
        }
    }

    static void correct(JobFolder folder, JobAddress address, Observer observer) throws IOException {
        try (Lease lease = folder.lease(observer::note)) {
            Job job = folder.read();
            Reports reports = new Reports(job, folder.spec().orElseThrow(), lease, address);
            reports.restore();
            int pending = job.counts().pending();
            if (reports.areOfOtherInputs()) {
                observer.note("the aggregates of job " + address.job() + " are those of the inputs as they were. Run `"
                        + (pending > 0 ? address.command("process") + "`, then `" : "")
                        + address.command("aggregate") + "`");
            } else if (pending > 0) {
                observer.note("job " + address.job() + " has " + Words.count(pending, "pending input") + " now. Run `"
                        + address.command("process") + "`");
            }
        }
    }
}
