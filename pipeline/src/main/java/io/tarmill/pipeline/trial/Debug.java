package io.tarmill.pipeline.trial;

import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.DebugAttempt;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.run.JobPlan;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.InputReader;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.SavedCheckpoint;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.StoredShipments;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code debug}: one unit of a stored job, run on the terminal with today's code. The workspace is only read. */
public record Debug(String work, Request request, Observer observer) {
    /** Returns whether the attempt succeeded. */
    public boolean run(String name) throws IOException {
        WorkspaceQueries queries = new WorkspaceQueries(work, request);
        Job job = queries.job();
        JobSpec stored = queries.spec();
        Unit unit = new UnitQueries(queries).find(name);
        if (stored.recipe().kind() == Recipe.Kind.PROCESSOR) {
            throw TarmillException.usage("a --processor runs inside tarmill, and has no directory to rebuild. `"
                    + queries.address().logs(name) + "` has its stack trace.");
        } else if (job.units().isBad(unit.number())) {
            throw TarmillException.usage(
                    Words.printable(unit.name()) + " never reaches the program: " + unit.problem());
        }
        JobPlan plan = JobPlan.of(
                ProcessRequest.of(request, stored, true), AggregateRequest.of(request), stored, queries.address());
        plan.warnings().forEach(observer::note);
        Storage storage = job.folder().storage();
        SavedCheckpoint checkpoint = job.ledger().resumePoint(unit.number()).checkpoint();
        Path scratch = Files.createDirectories(Request.orTemp(request.scratch()));
        try (Spool shipped = Scratch.spoolIn(scratch);
                InPlaceSources sources = queries.sources();
                InputReader reader = new InputReader(new PackReader(storage), sources)) {
            if (plan.shipment() != null) {
                plan.shipment().writeTo(shipped);
            } else {
                observer.note("the program's files are not on this machine, so the copies in the workspace are used");
            }
            try (InputStream shipment = plan.shipment() != null
                    ? shipped.open()
                    : StoredShipments.open(
                            storage, job.folder().shipment(stored.shipping().version()))) {
                DebugAttempt.Materials materials = new DebugAttempt.Materials(
                        plan.program(),
                        shipment,
                        callUnit(unit, stored.grouping(), reader),
                        checkpoint == null ? List.of() : CheckpointPack.read(storage, checkpoint),
                        gpus(plan.program()));
                Optional<String> failure = DebugAttempt.run(
                        materials,
                        Files.createTempDirectory(scratch, "tarmill-debug-"),
                        request.has(Flag.OPEN_SHELL),
                        observer::note);
                observer.note(failure.map(why -> "it failed (" + why + "). ").orElse("")
                        + "Nothing was stored, and the directory is yours to delete.");
                return failure.isEmpty();
            }
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage(String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }

    private Gpus gpus(Program program) throws IOException {
        return program.gpusPerFile() > 0 ? Gpus.find(request.gpus().orElse(null), System.getenv()) : Gpus.NONE;
    }

    /** It gets copies even under {@code --link-inputs}, since nothing watches the originals here. */
    private static CallUnit callUnit(Unit unit, @Nullable Grouping grouping, InputReader reader) throws IOException {
        List<CallUnit.Member> files = new ArrayList<>();
        for (Input member : unit.members()) {
            files.add(CallUnit.Member.of(member, out -> reader.copyOrRefuse(member, out), ""));
        }
        return CallUnit.of(unit.number(), unit.name(), files, grouping, unit.parameters());
    }
}
