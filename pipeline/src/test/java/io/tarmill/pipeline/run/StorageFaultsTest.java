package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.query.Verify;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.run.FaultyStorage.Fault;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Place;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A whole job, with a fault at each operation on its workspace in turn, and then its resume. */
class StorageFaultsTest {
    private static final Request REQUEST = Request.EMPTY
            .with(Flag.STDOUT, "n")
            .with(Flag.REDUCE, "n=sum")
            .with(Flag.SLOTS, "2")
            .with(Flag.MAX_ATTEMPTS, "1")
            .withWords(List.of("cat"));

    @TempDir
    static Path folder;

    private static Path work;
    private static Storage real;
    private static JobAddress address;
    private static JobPlan plan;

    @BeforeAll
    static void makeSource() throws IOException {
        // Each digit of the sum says how often one file was counted.
        for (String value : List.of("1", "10", "100")) {
            Files.writeString(Files.createDirectories(folder.resolve("in")).resolve(value), "n " + value + "\n");
        }
        work = folder.resolve("work");
        real = REQUEST.storage(work.toString());
        address = new JobAddress(work.toString(), REQUEST.job());
        plan = JobPlan.of(ProcessRequest.of(REQUEST, null, false), AggregateRequest.of(REQUEST), null, address);
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsLostOrCountedTwice(Fault fault) throws Exception {
        int n = 0;
        String struck;
        do {
            FileUtils.deleteDirectory(work.toFile());
            RunContext context = context();
            FaultyStorage storage = new FaultyStorage(real, fault, ++n, context.control()::interrupt);
            boolean claimsDone = false;
            try {
                RunResult ending = run(context, storage);
                claimsDone = ending.sourceFailure() == null && ending.halted().isEmpty();
            } catch (IOException | UncheckedIOException | TarmillException e) {
                assertThat(storage.struck()).as("the cause of %s", e).isNotEmpty();
            }
            struck = storage.struck();
            String where = fault + " at operation " + n + ", " + struck;
            if (claimsDone) {
                assertExact(where);
            }
            resume(where);
        } while (!struck.isEmpty());
        assertThat(n).isGreaterThan(20);
    }

    private static void resume(String where) throws Exception {
        releaseLeases();
        List<ResultRef> recorded =
                Workspace.find(real).isEmpty() ? List.of() : stored().results().toList();
        assertThat(run(context(), real).status().state()).as(where).isEqualTo("done");
        assertExact(where);
        assertThat(stored().results().toList()).as(where).containsAll(recorded);
        assertThat(Verify.of(Workspace.open(real), IngestRequest.access(Request.EMPTY, null))
                        .damaged())
                .as(where)
                .isEmpty();
    }

    private static Job stored() throws IOException {
        return Workspace.open(real).job(address.job()).read();
    }

    private static void assertExact(String where) throws IOException {
        Job job = stored();
        assertThat(job.numbers(State.DONE)).as(where).containsExactly(1, 2, 3);
        assertThat(job.counts().inputs()).as(where).isEqualTo(3);
        assertThat(work.resolve("jobs/main/aggregate/n")).as(where).hasContent("n\t111\n");
    }

    /** What {@link Run} does, but on this storage. */
    private static RunResult run(RunContext context, Storage storage) throws Exception {
        tasksStorages().put(real.place(), storage);
        String source = folder.resolve("in").toString();
        try (Ingest ingest = IngestRequest.of(source, REQUEST).open();
                Machines machines = new Machines(
                        EngineRequest.of(REQUEST),
                        real,
                        plan.spec().limits(),
                        Optional.of(plan.program()),
                        note -> {})) {
            context.control().onStop(why -> ingest.stop());
            Workspace workspace = Workspace.openOrCreate(storage, source);
            Ingest.holdingsOf(workspace, ingest.options()).ifPresent(held -> ingest.check(workspace, held));
            JobFolder job = workspace.job(address.job());
            try (Lease lease = job.lease(note -> {})) {
                return new LeasedRun(
                                context,
                                job,
                                lease,
                                plan.spec(),
                                plan.spec(),
                                new BitSet(),
                                machines,
                                IngestRequest.access(Request.EMPTY, null))
                        .run(Optional.of(ingest), Optional.of(plan), AggregateRequest.of(REQUEST), number -> true);
            }
        }
    }

    private static RunContext context() {
        return new RunContext(
                List.of(Stage.INGEST, Stage.PROCESS, Stage.AGGREGATE),
                address,
                note -> {},
                new StopControl(Long.MAX_VALUE));
    }

    /** Tasks open the workspace by its place, and find it among the storages that this JVM has open. */
    @SuppressWarnings("unchecked")
    private static Map<Place, Storage> tasksStorages() throws IllegalAccessException {
        Object open = FieldUtils.readStaticField(Place.class, "OPEN", true);
        return (Map<Place, Storage>) (open instanceof Map ? open : FieldUtils.readField(open, "kept", true));
    }

    /** A run's process would be gone by now, which frees its leases. This one lives on. */
    private static void releaseLeases() throws IOException {
        for (Storage.Item file : real.list("")) {
            if (file.path().contains("/lease/")) {
                Path lease = work.resolve(file.path());
                Files.writeString(
                        lease, Files.readString(lease).replace("\"released\" : false", "\"released\" : true"));
            }
        }
    }
}
