package io.tarmill.pipeline.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.aggregate.report.Completion;
import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.exec.ship.UnpackedShipment;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.StoredShipments;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The commands that only look at a workspace, or leave a note in it. None starts Spark. */
public final class WorkspaceQueries {

    private final Request request;
    private final JobAddress address;
    private final Workspace workspace;
    private @Nullable Job job;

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

    public WorkspaceQueries(String work, Request request) throws IOException {
        this.request = request;
        address = new JobAddress(work, request.job());
        workspace = Workspace.open(request.storage(work));
    }

    public static TarmillException noSuchJob(Workspace workspace, JobAddress address) throws IOException {
        List<String> names = workspace.jobNames();
        return TarmillException.usage(address.work() + " has no job " + address.job() + ". "
                + (names.isEmpty() || names.contains(address.job())
                        ? "Start it with `" + address.command("process") + " -- PROGRAM...`."
                        : "Choose with --job among: " + String.join(", ", names) + "."));
    }

    public JobAddress address() {
        return address;
    }

    /** The job as it was when first asked for. A workspace that has only been ingested has every file pending. */
    public Job job() throws IOException {
        if (job == null) {
            JobFolder folder = workspace.job(address.job());
            if (!address.job().equals(JobAddress.DEFAULT_JOB)
                    && !workspace.jobNames().contains(address.job())) {
                throw noSuchJob(workspace, address);
            }
            job = folder.read();
        }
        return job;
    }

    /** Refuses a job that has no program. */
    public JobSpec spec() throws IOException {
        Optional<JobSpec> spec = job().folder().spec();
        if (spec.isEmpty()) {
            throw noSuchJob(workspace, address);
        }
        return spec.get();
    }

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
        for (String name : workspace.jobNames()) {
            JobFolder folder = workspace.job(name);
            JobSpec spec = folder.spec().orElse(null);
            if (spec != null) {
                Map<String, String> files = new LinkedHashMap<>(spec.reducers());
                files.replaceAll(Reducers::fileOf);
                JobStatus status = JobStatus.observe(folder.read(), new JobAddress(address.work(), name));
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

    /** Why the results, as they were read, are not those of today's code on the whole source. */
    public Optional<String> gaps() throws IOException {
        FileCounts counts = job().counts();
        int stale = job().stale(spec().shipping().version()).cardinality();
        boolean read = job().catalog().state().complete();
        boolean upstreamDone = job().catalog().state().upstream() == Upstream.DONE;
        return Optional.of("job " + address.job() + " has " + Words.number(counts.failed()) + " failed, "
                        + Words.number(counts.pending()) + " pending and " + Words.number(stale) + " stale"
                        + (read ? "" : ", and its source is not read to its end")
                        + (upstreamDone ? "" : ", and the job that gives its inputs was not done"))
                .filter(gaps -> !read || !upstreamDone || counts.failed() + counts.pending() + stale > 0);
    }

    public Workspace workspace() {
        return workspace;
    }

    /** The status now. Asked again, it reads only what is new. */
    public JobStatus status() throws IOException {
        return JobStatus.observe(job(), address);
    }

    public Stream<Listed> list() throws IOException {
        List<State> states = request.choices(Flag.STATE, List.of(State.values()), State::label);
        Predicate<String> only = Globs.orAll(request.all(Flag.ONLY));
        Job read = job();
        ResultReader logs = new ResultReader(workspace.storage());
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
                            request.has(Flag.STDERR) ? Uncheck.get(() -> AttemptLogs.stderr(read, input, logs)) : null);
                });
    }

    /** The bytes of an input or of the members of a group, or of one output. */
    public InputStream open(String name, @Nullable String output) throws IOException {
        Unit input = find(name);
        ResultReader reader = new ResultReader(workspace.storage());
        if (output == null) {
            return bytes(name, input, reader.members());
        }
        String state = job().state(input.number()).label();
        Result result = reader.read(job().outputs(input.number())
                .orElseThrow(() -> TarmillException.usage(
                        name + " has no outputs, since it is " + state + ". See `" + address.logs(name) + "`.")));
        Result.Stored part = result.output(output)
                .orElseThrow(() -> TarmillException.usage(name + " has no output " + output + ". It has: "
                        + result.outputs().stream().map(Result.Stored::name).collect(Collectors.joining(", ")) + "."));
        return reader.members().open(part.extent());
    }

    public void logs(String name, OutputStream out) throws IOException {
        new AttemptLogs(job(), address, out).write(find(name));
    }

    public Export export() throws IOException {
        request.atMostOne(Flag.INPUTS, Flag.AS_WRITTEN);
        request.atMostOne(Flag.INPUTS, Flag.ONE_OUTPUT);
        Export.Layout layout = request.has(Flag.INPUTS)
                ? Export.Layout.INPUTS
                : request.has(Flag.AS_WRITTEN) ? Export.Layout.AS_WRITTEN : Export.Layout.OUTPUTS;
        if (layout != Export.Layout.INPUTS) {
            spec();
        }
        return new Export(
                job(),
                layout,
                Globs.orAll(request.all(Flag.ONLY)),
                request.text(Flag.ONE_OUTPUT).orElse(null));
    }

    public Export.Written export(String folder) throws IOException {
        Export export = export();
        Storage target = request.storage(folder);
        if (target.stat("").filter(item -> item.kind() != Storage.Kind.FOLDER).isPresent()) {
            throw TarmillException.usage(folder + " is a file. Name a folder to export to.");
        } else if (target.describe("").equals(workspace.storage().describe(""))) {
            throw TarmillException.usage(folder + " is the workspace itself. Name another folder to export to.");
        }
        return export.to(target);
    }

    /** Unpacks the program's shipped files into an empty folder, and returns the one below it that it would run in. */
    public String exportShipped(String folder) throws IOException {
        JobSpec spec = spec();
        if (!request.has(Flag.INPUTS)
                || folder.contains("://")
                || !request.storage(folder).children("").isEmpty()) {
            throw TarmillException.usage("--shipped needs --inputs, and an empty or new folder on this machine.");
        }
        try (InputStream in = StoredShipments.open(
                workspace.storage(), job().folder().shipment(spec.shipping().version()))) {
            return UnpackedShipment.unpack(in, Path.of(folder)).directory().toString();
        }
    }

    public Verify.Findings verify() throws IOException {
        return Verify.of(workspace);
    }

    public LiveRun live() {
        return new LiveRun(workspace, address);
    }

    /** See {@link LogFollower}. */
    public void follow(String name, OutputStream out) throws IOException {
        new LogFollower(job(), find(name), address, out).follow();
    }

    /** Cancels all of these, or none if a name is unknown. */
    public void cancel(List<String> names, Observer observer) throws IOException {
        List<Unit> units = new ArrayList<>();
        for (String name : names) {
            units.add(find(name));
        }
        live().cancel(job(), units, observer);
    }

    /** A name that is a member's and not the group's stands for that member alone. */
    private static InputStream bytes(String name, Unit unit, PackReader packs) throws IOException {
        List<Input> named = unit.members().stream()
                .filter(member -> !isCalled(name, unit.name()) && isCalled(name, member))
                .toList();
        List<Extent> extents = new ArrayList<>();
        for (Input input : named.isEmpty() ? unit.members() : named) {
            if (input.extent() == null) {
                throw TarmillException.usage(input.name() + " could not be stored: " + input.problem());
            }
            extents.add(input.extent());
        }
        return packs.openJoined(extents);
    }

    /** By its name; or else as messages print it, as the archive spells it, or by one of its members. */
    public Unit find(String name) throws IOException {
        Job read = job();
        Supplier<Stream<Unit>> units = () -> read.numbers().mapToObj(read.units()::get);
        return units.get()
                .filter(unit -> unit.name().equals(name))
                .findFirst()
                .or(() -> units.get()
                        .filter(unit -> isCalled(name, unit.name())
                                || unit.members().stream().anyMatch(member -> isCalled(name, member)))
                        .findFirst())
                .orElseThrow(() ->
                        TarmillException.usage("there is no " + (read.units().areGroups() ? "group or member" : "input")
                                + " named " + Words.printable(name) + ". `" + address.command("ls") + "` lists them."));
    }

    private static boolean isCalled(String typed, Input input) {
        return isCalled(typed, input.name()) || isCalled(typed, input.member());
    }

    private static boolean isCalled(String typed, String name) {
        return name.equals(typed)
                || Words.printable(name).equals(typed)
                || (typed.endsWith(name)
                        && typed.substring(0, typed.length() - name.length()).matches("(\\.?/)+"));
    }

    /** How the last run of the job has ended, given its status. */
    public Completion completion(JobStatus status) throws IOException {
        return Reports.completion(job().folder(), status);
    }
}
