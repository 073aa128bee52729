package io.tarmill.process.executor;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.BatchSize;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Slice;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.InputReader;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.pack.PackReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns the files of a slice into what the program gets, and knows what those of the latest call have held. */
final class SliceInputs implements Closeable {
    /** The members of a group may lie far apart. */
    private static final int FRAMES_FOR_GROUPS = 8;

    private final InputReader reader;
    private final Assignment assignment;
    private final Program program;

    /** By unit, its inputs; those that have been read with their lengths and checksums. */
    private final Map<Integer, Unit> current = new HashMap<>();

    private final List<InPlace> linked = new ArrayList<>();

    SliceInputs(Storage storage, Assignment assignment) {
        this.assignment = assignment;
        program = assignment.program();
        reader = new InputReader(
                program.grouping() == null ? new PackReader(storage) : new PackReader(storage, FRAMES_FOR_GROUPS),
                assignment.sources());
    }

    /** As many of the first files as can share a call. */
    List<CallUnit> forOneCall(List<Slice.Item> items) throws IOException {
        current.clear();
        List<CallUnit> all = new ArrayList<>();
        for (Slice.Item item : items) {
            List<Input> inputs = new ArrayList<>(item.members());
            current.put(item.number(), new Unit(item.number(), item.name(), inputs, ""));
            List<CallUnit.Member> members = new ArrayList<>();
            for (int at = 0; at < inputs.size(); at++) {
                int index = at;
                Input input = inputs.get(at);
                members.add(CallUnit.Member.of(
                        input,
                        out -> inputs.set(index, copy(input, out)),
                        link(input).map(place -> place.file().address()).orElse("")));
            }
            all.add(CallUnit.of(item.number(), item.name(), members, program.grouping() != null));
        }
        List<CallUnit> units = all.size() == 1 ? all : all.subList(0, BatchSize.of(program, all));
        linked.clear();
        for (Slice.Item item : items.subList(0, assignment.linksInputs() ? units.size() : 0)) {
            item.members().forEach(input -> link(input).ifPresent(linked::add));
        }
        for (InPlace place : linked) {
            assignment.sources().check(place.file());
        }
        return units;
    }

    /** After the call: the address of a file that it had a link to, and that is not as it was. */
    Optional<String> changedOriginal() throws IOException {
        for (InPlace place : linked) {
            try {
                assignment.sources().check(place.file());
            } catch (InPlaceFailure e) {
                if (e.reason != InPlaceFailure.Reason.CHANGED) {
                    throw e;
                }
                return Optional.of(RawNames.escape(place.file().address()));
            }
        }
        return Optional.empty();
    }

    /** The outcome with what the call has read of its unit in place. */
    Outcome identified(Outcome outcome) {
        Unit unit = current.get(outcome.unit());
        boolean read = unit != null
                && unit.members().stream().anyMatch(input -> input.inPlace() != null)
                && unit.members().stream().allMatch(input -> input.crc() >= 0);
        return read ? outcome.withIdentity(requireNonNull(unit).identity()) : outcome;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    /** A {@code --processor} has no directory for a link. */
    private Optional<InPlace> link(Input input) {
        return Optional.ofNullable(input.inPlace())
                .filter(place -> assignment.linksInputs()
                        && place.isPlainFile()
                        && program.recipe().kind() != Recipe.Kind.PROCESSOR);
    }

    private Input copy(Input input, OutputStream out) throws IOException {
        try {
            return reader.copy(input, out);
        } catch (InPlaceFailure e) {
            boolean ofMember = program.grouping() != null && e.reason == InPlaceFailure.Reason.BAD_INPUT;
            throw ofMember ? new InPlaceFailure(e.reason, e.file, input.name() + ": " + e.getMessage()) : e;
        }
    }
}
