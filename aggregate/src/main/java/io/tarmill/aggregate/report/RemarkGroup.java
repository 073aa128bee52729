package io.tarmill.aggregate.report;

import io.tarmill.store.job.Remark;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.List;

/**
 * The done files that have one kind of {@link Remark}.
 *
 * @param example the first of the files
 * @param exampleDetail that file's error line, or the process that it left
 */
public record RemarkGroup(String kind, int files, String example, String exampleDetail) {
    static List<RemarkGroup> of(Job job) {
        List<RemarkGroup> groups = new ArrayList<>();
        for (Remark remark : Remark.values()) {
            int[] files = job.remarked(remark).toArray();
            if (files.length > 0) {
                String detail = job.ledger()
                        .deciding(files[0])
                        .map(entry -> remark.in(entry.outcome()))
                        .orElse("");
                groups.add(new RemarkGroup(
                        remark.label(), files.length, job.units().name(files[0]), detail));
            }
        }
        return groups;
    }

    String sentence(String unit) {
        String which = Words.count(files, "done " + unit);
        return kind.equals(Remark.ERROR_LINE.label())
                ? which + " printed an error line on stderr, such as " + example + ": \"" + exampleDetail
                        + "\". The program exited with 0 all the same."
                : which + " left processes behind, which were killed, such as " + example + ": " + exampleDetail
                        + ". If they had more to write, let the program wait for them.";
    }
}
