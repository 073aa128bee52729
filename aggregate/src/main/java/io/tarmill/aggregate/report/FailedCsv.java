package io.tarmill.aggregate.report;

import io.tarmill.aggregate.io.CsvCells;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes {@code failed.csv}: one row for each failed file, in the source's order. */
final class FailedCsv {
    private static final List<String> HEADER =
            List.of("file", "cause", "group", "problem", "detail", "status", "attempts", "machine", "retry");

    private FailedCsv() {}

    static void write(Job job, List<FailureGroup> groups, OutputStream stream) throws IOException {
        Map<String, FailureGroup> byId = groups.stream().collect(Collectors.toMap(FailureGroup::id, group -> group));
        WireOut out = new WireOut(stream);
        CsvCells.writeRow(HEADER, out);
        for (Iterator<Job.Failure> failures = job.failures().iterator(); failures.hasNext(); ) {
            Job.Failure failure = failures.next();
            String id = FailureGroup.idOf(failure);
            // While a run goes on, a file may have failed since the groups were made.
            Optional<FailureGroup> group = Optional.ofNullable(byId.get(id));
            CsvCells.writeRow(
                    Stream.of(
                                    failure.name(),
                                    failure.cause().label(),
                                    id,
                                    group.map(FailureGroup::message).orElse(""),
                                    failure.detail(),
                                    failure.status() > 0 ? Integer.toString(failure.status()) : "",
                                    Integer.toString(job.ledger().attempts(failure.input())),
                                    failure.machine(),
                                    group.map(FailureGroup::retry).orElse(""))
                            .map(CsvCells::inert)
                            .toList(),
                    out);
        }
        out.flush();
    }
}
