package io.tarmill.pipeline;

import io.tarmill.store.Cause;
import io.tarmill.store.Globs;
import io.tarmill.store.Job;
import io.tarmill.store.TarmillException;
import io.tarmill.store.view.FailureGroup;
import io.tarmill.store.view.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Makes files pending again, for {@code retry} and {@code --redo}. */
final class Reopening {
    private Reopening() {}

    /** Checks the options that choose files, and returns the test that a failure must pass to be retried. */
    static Predicate<Job.Failure> selection(Request request, boolean retry) {
        if (request.has(Flag.ONLY) && !retry && !request.has(Flag.REDO)) {
            throw TarmillException.usage("--only chooses the files for --redo. To leave members of the archive out,"
                    + " use --include or --exclude.");
        }
        List<Cause> causes = request.choices(Flag.CAUSE, List.of(Cause.values()), Cause::label);
        List<String> groups = request.list(Flag.GROUP);
        Predicate<String> only = Globs.orAll(request.all(Flag.ONLY));
        return failure -> only.test(failure.name())
                && (causes.isEmpty() || causes.contains(failure.cause()))
                && (groups.isEmpty() || groups.contains(FailureGroup.idOf(failure)));
    }

    static void apply(Job job, Request request, boolean retry, Predicate<Job.Failure> toRetry, Observer observer)
            throws IOException {
        IntStream chosen;
        if (request.has(Flag.REDO)) {
            Predicate<String> only = Globs.orAll(request.all(Flag.ONLY));
            chosen = job.numbers()
                    .filter(number -> only.test(job.catalog().get(number).name()));
        } else if (retry) {
            chosen = job.failures().filter(toRetry).mapToInt(Job.Failure::input);
        } else {
            return;
        }
        int[] files = chosen.filter(number -> job.ledger().deciding(number).isPresent())
                .toArray();
        job.ledger().reopen(Arrays.stream(files));
        job.ledger().flush();
        observer.note(
                files.length == 0
                        ? (retry ? "no failed file that can be run again matches" : "no file that has been run matches")
                        : "running " + Words.count(files.length, "file") + " again");
    }
}
