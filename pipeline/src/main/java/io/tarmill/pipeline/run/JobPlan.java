package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.PythonInterpreter;
import io.tarmill.pipeline.request.Recipes;
import io.tarmill.pipeline.request.Reopening;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Sweep;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Dependencies;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.Software;
import io.tarmill.store.job.VersionRecord;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.StoredShipments;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Release;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The job that a request comes to, given the stored one. Making it changes nothing.
 *
 * @param shipment the files to ship; absent where they are not on this machine and the stored ones have to do
 * @param named the absolute paths that the version covers, as far as they were looked at
 * @param softwareHere what {@link #checked} has found on this machine
 */
public record JobPlan(
        JobSpec spec,
        Program program,
        @Nullable Shipment shipment,
        Set<String> named,
        Reopening reopening,
        PythonInterpreter python,
        Map<String, String> softwareHere) {
    public static JobPlan of(
            ProcessRequest asked, AggregateRequest aggregation, @Nullable JobSpec stored, JobAddress address)
            throws IOException {
        try {
            Reopening reopening = asked.reopening();
            Recipe storable = Recipes.storable(asked.recipe());
            if (stored != null) {
                refuseChange(stored, storable, asked, address);
            }
            JobSpec.Shipping from = asked.shipping();
            PythonInterpreter python = PythonInterpreter.of(asked.recipe(), from);
            Program program = Recipes.program(asked, python.exe());
            Path directory = Path.of(from.directory());
            Shipment shipment = asked.namesProgram()
                            || (Files.isDirectory(directory)
                                    && from.files().stream().noneMatch(JobPlan::isAnotherUsersFunction))
                    ? Shipment.of(program, from.files(), from.archives(), directory)
                    : null;
            JobSpec.Shipping before = stored == null ? from : stored.shipping();
            ProgramVersion version = shipment == null
                    ? null
                    : ProgramVersion.of(program.with(recipe -> storable), shipment, asked, stored);
            if (shipment == null
                    || version == null
                    || (!asked.namesProgram()
                            && !reopening.retry()
                            && hasLostAll(shipment, version, requireNonNull(stored), storable))) {
                requireStoredProgram(requireNonNull(stored), storable, asked);
                shipment = null;
                version = new ProgramVersion(before.version(), before.dependencies(), Set.of());
            }
            Software software = before.software().checked(!from.software().any());
            String id = software.in(version.id());
            boolean keepsStale = reopening.kind() == Reopening.Kind.KEEP_STALE
                    || (before.keepsStale() && before.version().equals(id) && !reopening.redoesAll());
            JobSpec.Shipping shipping = new JobSpec.Shipping(
                    from.directory(),
                    from.files(),
                    from.archives(),
                    from.depends(),
                    from.pythonExe(),
                    id,
                    python.found(),
                    keepsStale,
                    version.dependencies(),
                    software,
                    before.script());
            JobSpec spec = new JobSpec(storable, shipping, asked.limits(), Map.of())
                    .withUnits(asked.grouping(), stored == null ? null : stored.sweep(), asked.sample());
            return new JobPlan(
                    aggregation.applyTo(spec, stored), program, shipment, version.named(), reopening, python, Map.of());
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage(String.valueOf(e.getMessage()));
        }
    }

    /**
     * With the values of {@code --param} that were asked for. If they are new, it asks how many numbers the job has
     * {@code used}.
     */
    public JobPlan sweeping(List<Sweep.Axis> axes, IOSupplier<Integer> used) throws IOException {
        if (axes.equals(Sweep.axesOf(spec.sweep()))) {
            return this;
        }
        JobSpec swept = spec.withUnits(spec.grouping(), Sweep.after(spec.sweep(), used.get(), axes), spec.sample());
        return new JobPlan(swept, program, shipment, named, reopening, python, softwareHere);
    }

    /** What the user may not have meant. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>(python.note().isEmpty() ? List.of() : List.of(python.note()));
        program.recipe().env().entrySet().stream()
                .filter(variable -> variable.getValue().contains("{%}"))
                .map(variable -> "--env takes no placeholders, so " + variable.getKey() + " holds the text {%}. The"
                        + " program finds its slot in TARMILL_SLOT, as in: --shell -- '" + variable.getKey()
                        + "=$TARMILL_SLOT PROGRAM {}'")
                .forEach(warnings::add);
        for (String path : shipment == null ? List.<String>of() : shipment.leftBehind()) {
            warnings.add(path + " is not shipped, since it matches an output or a checkpoint. If the program reads it,"
                    + " add --files " + ShellWords.quote(path));
        }
        Recipe.Kind kind = program.recipe().kind();
        if (program.batch() > 0
                && program.recipe().outputs().isEmpty()
                && (kind == Recipe.Kind.COMMAND || kind == Recipe.Kind.SHELL)) {
            warnings.add("warning: with --batch only declared outputs are kept, and there is none. Declare one, as"
                    + " in --output counts={}.out");
        }
        return warnings;
    }

    /** The ledger knows units by numbers, which another grouping would give to others. */
    void refuseOtherGrouping(JobSpec stored, JobFolder folder) throws IOException {
        Grouping before = stored.grouping();
        if (!Objects.equals(before, spec.grouping()) && folder.hasAttempts()) {
            String options = before == null
                    ? "no --group-by"
                    : "--group-by " + ShellWords.quote(before.by())
                            + (before.size() > 0 ? " --group-size " + before.size() : " and no --group-size");
            throw TarmillException.usage("job " + folder.name() + " was started with " + options
                    + ", which decides what it counts. Give the same again, or start another job over"
                    + " the same inputs with --job NAME.");
        }
    }

    void requireFitForConcurrency(BooleanSupplier onlyRows) {
        if (program.concurrency() > 1 && !program.recipe().inMemory() && !onlyRows.getAsBoolean()) {
            throw TarmillException.usage(
                    "--concurrency needs --in-memory or --rows. For a program that takes files, raise --slots.");
        }
    }

    /**
     * With the software of this machine in its version. If the program is to run here, that it can be started is made
     * sure of too. Otherwise this machine need not have what it takes.
     */
    JobPlan checked(Machines machines, @Nullable JobFolder stored) throws IOException {
        Software before = spec.shipping().software();
        boolean runs = machines.runsHere();
        if (!runs && before.any()) {
            return this;
        }
        Map<String, String> found;
        try {
            found = Launcher.inspect(
                    program,
                    out -> writeShipment(stored, out),
                    machines.request().scratch().orElse(null),
                    machines.gpus(),
                    runs);
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage(String.valueOf(e.getMessage()));
        } catch (MachineFault e) {
            if (runs) {
                throw e;
            }
            return this;
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
        boolean counts = !before.any() && (runs || !found.isEmpty());
        JobSpec.Shipping shipping = spec.shipping()
                .with(counts ? before.foundAs(found) : before, reopening.kind() == Reopening.Kind.KEEP_STALE);
        return new JobPlan(spec.withShipping(shipping), program, shipment, named, reopening, python, found);
    }

    private void writeShipment(@Nullable JobFolder stored, OutputStream out) throws IOException {
        if (shipment != null) {
            shipment.writeTo(out);
            return;
        }
        try (InputStream in = StoredShipments.open(
                requireNonNull(stored).storage(),
                stored.shipment(spec.shipping().version()))) {
            in.transferTo(out);
        }
    }

    /** Puts the shipped files into the workspace, where every executor finds them, and records the version. */
    void ship(JobFolder folder, long epoch) throws IOException {
        JobSpec.Shipping shipping = spec.shipping();
        if (shipment != null) {
            shipment.store(folder.storage(), folder.shipment(shipping.version()));
        }
        Map<String, String> files = new TreeMap<>();
        shipping.dependencies().named().forEach((path, file) -> {
            if ((shipment == null || named.contains(path)) && file.use() == Dependencies.Use.READ) {
                files.put(path, file.digest());
            }
        });
        shipping.dependencies().declared().forEach((path, file) -> files.put(path, file.digest()));
        files.values().removeIf(String::isEmpty);
        Optional<VersionRecord> before = folder.version(shipping.version());
        VersionRecord now = new VersionRecord(
                        spec.recipe(),
                        shipment != null
                                ? shipment.checksums()
                                : before.map(VersionRecord::shipped)
                                        .orElse(shipping.dependencies().shipped()),
                        files,
                        shipping.software().any()
                                ? Map.of()
                                : shipping.software().now(),
                        before.map(VersionRecord::releases).orElseGet(TreeMap::new))
                .ranBy(Release.VERSION, epoch);
        if (!before.equals(Optional.of(now))) {
            folder.save(shipping.version(), now);
        }
    }

    private static void refuseChange(JobSpec job, Recipe given, ProcessRequest asked, JobAddress address) {
        Recipe stored = job.recipe();
        Reopening reopening = asked.reopening();
        Optional<String> difference =
                Recipes.difference(job, given, asked.limits().batch());
        if (difference.isPresent() && !reopening.retry() && !reopening.redo()) {
            throw TarmillException.usage("job " + address.job() + " was started with " + difference.get()
                    + ". To go on with it, give the same again, or no program. To change it:\n"
                    + "  " + address.command("retry") + " -- PROGRAM...   runs it on the failed and pending files\n"
                    + "  --job NAME    starts another job over the same inputs\n"
                    + "  --redo [--only GLOB]    runs done files again too");
        }
        if (!reopening.redoesAll() && !Set.copyOf(stored.outputNames()).equals(Set.copyOf(given.outputNames()))) {
            throw TarmillException.usage("the done files of job " + address.job() + " have the outputs "
                    + stored.outputNames() + ", so the others need the same. To have " + given.outputNames()
                    + ", run all files again with --redo, or start another --job.");
        }
    }

    /** The Python package keeps a function in the home folder of whoever has started the job. */
    private static boolean isAnotherUsersFunction(String file) {
        return file.contains("/.tarmill/functions/") && !Files.isReadable(RawNames.resolve(Path.of("/"), file));
    }

    /** If there were files, and now none is left, this is not the folder that the job came from. */
    private static boolean hasLostAll(Shipment shipment, ProgramVersion version, JobSpec stored, Recipe given) {
        JobSpec.Shipping before = stored.shipping();
        // Before format 3 they were not recorded, and only the version tells that there were some.
        boolean hadFiles = !before.dependencies().shipped().isEmpty()
                || (before.dependencies().equals(Dependencies.NONE)
                        && before.script() == null
                        && stored.recipe().equals(given)
                        && version.dependencies().declared().isEmpty()
                        && !version.id().equals(before.version()));
        return hadFiles && shipment.items().isEmpty();
    }

    /** Without its files, no version can be made for a program that differs from the stored one. */
    private static void requireStoredProgram(JobSpec stored, Recipe given, ProcessRequest asked) {
        boolean same = stored.recipe().equals(given)
                && stored.shipping().depends().equals(asked.shipping().depends());
        if (!same && !asked.reopening().retry() && asked.reopening().kind() != Reopening.Kind.REDO) {
            throw TarmillException.usage(
                    "the program's files are not in " + stored.shipping().directory()
                            + " on this machine, so it cannot be changed here. Name the program again,"
                            + " in a folder that has them.");
        }
    }
}
