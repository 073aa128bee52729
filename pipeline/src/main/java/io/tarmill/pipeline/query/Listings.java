package io.tarmill.pipeline.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.State;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** What {@code ls} and {@code jobs} print. */
public record Listings(WorkspaceQueries of) {
    /** One line of {@code ls}; its JSON has these fields, less those that are null. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Listed(
            String name,
            int number,
            long size,
            String state,
            int attempts,
            @Nullable String cause,
            @Nullable String detail,
            @Nullable String version,
            boolean stale,
            @Nullable List<String> members,
            @Nullable String stderr) {}

    /**
     * One line of {@code tarmill jobs}; its JSON has these fields.
     *
     * @param size in bytes, without the inputs that all jobs share
     * @param aggregates the name of each one's file, by its output
     */
    public record ListedJob(
            String job,
            String state,
            int inputs,
            int done,
            int failed,
            int pending,
            long size,
            Map<String, String> aggregates) {}

    public List<ListedJob> jobs() throws IOException {
        List<ListedJob> jobs = new ArrayList<>();
        for (String name : of.workspace().jobNames()) {
            JobFolder folder = of.workspace().job(name);
            JobSpec spec = folder.spec().orElse(null);
            if (spec != null) {
                Map<String, String> files = new LinkedHashMap<>(spec.reducers());
                files.replaceAll(Reducers::fileOf);
                JobStatus status = JobStatus.observe(
                        folder.read(), new JobAddress(of.address().work(), name));
                jobs.add(new ListedJob(
                        name,
                        status.state(),
                        status.inputs(),
                        status.done(),
                        status.failed(),
                        status.pending(),
                        folder.size(),
                        files));
            }
        }
        return jobs;
    }

    public Stream<Listed> list() throws IOException {
        List<State> states = of.request().choices(Flag.STATE, List.of(State.values()), State::label);
        Predicate<String> only = Globs.orAll(of.request().all(Flag.ONLY));
        Job read = of.job();
        ResultReader logs = new ResultReader(of.workspace().storage());
        String latest =
                read.folder().spec().map(spec -> spec.shipping().version()).orElse("");
        return read.numbers()
                .filter(number -> states.isEmpty() || states.contains(read.state(number)))
                .mapToObj(read.units()::get)
                .filter(input -> only.test(input.name()))
                .map(input -> {
                    Optional<Job.Failure> failure = read.failure(input.number());
                    return new Listed(
                            input.name(),
                            input.number(),
                            input.size(),
                            read.state(input.number()).label(),
                            read.ledger().attempts(input.number()),
                            failure.map(failed -> failed.cause().label()).orElse(null),
                            failure.map(Job.Failure::detail).orElse(null),
                            read.ledger()
                                    .deciding(input.number())
                                    .filter(entry -> read.state(input.number()) != State.PENDING)
                                    .map(entry -> read.ledger().version(input.number()))
                                    .orElse(null),
                            read.isStale(input.number(), latest),
                            read.units().areGroups()
                                    ? input.members().stream().map(Input::name).toList()
                                    : null,
                            of.request().has(Flag.STDERR)
                                    ? Uncheck.get(() -> AttemptLogs.stderr(read, input, logs))
                                    : null);
                });
    }
}
