package io.tarmill.pipeline.request;

import io.tarmill.aggregate.report.FailureGroup;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.job.Cause;
import io.tarmill.store.workspace.Job;
import java.util.List;
import java.util.function.Predicate;

/**
 * What the user has said about the files that have run already.
 *
 * @param only the patterns of {@code --only}
 * @param toRetry the failures that a retry is about
 */
public record Reopening(Kind kind, List<String> only, Predicate<Job.Failure> toRetry) {
    /** All but the first are the command or the option of that name. */
    public enum Kind {
        UNSAID,
        RETRY,
        REDO,
        REDO_STALE,
        KEEP_STALE
    }

    static Reopening of(Request request, boolean retry) {

        List<Cause> causes = request.choices(Flag.CAUSE, List.of(Cause.values()), Cause::label);
        List<String> groups = request.list(Flag.GROUP);
        Predicate<String> only = Globs.orAll(request.all(Flag.ONLY));
        Predicate<Job.Failure> toRetry = failure -> only.test(failure.name())
                && (causes.isEmpty() || causes.contains(failure.cause()))
                && (groups.isEmpty() || groups.contains(FailureGroup.idOf(failure)));
        Kind kind = request.atMostOne(Flag.REDO, Flag.REDO_STALE, Flag.KEEP_STALE)
                .map(flag -> Kind.valueOf(flag.name()))
                .orElse(Kind.UNSAID);
        return new Reopening(retry ? Kind.RETRY : kind, request.all(Flag.ONLY), toRetry);
    }

    public boolean retry() {
        return kind == Kind.RETRY;
    }

    public boolean redo() {
        return kind == Kind.REDO || kind == Kind.REDO_STALE;
    }

    /** Whether no file keeps a result of another version. */
    public boolean redoesAll() {
        return redo() && only.isEmpty();
    }
}
