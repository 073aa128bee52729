package io.tarmill.process.executor;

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
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the program gets in one call, and what those inputs have turned out to hold. */
final class CallInputs {
    /** The members of a group may lie far apart. */
    private static final int FRAMES_FOR_GROUPS = 8;

    /** As many of the first files as can share a call. */
    final List<CallUnit> units;

    private final InputReader reader;
    private final Assignment assignment;
    private final Program program;

    /** Each with its inputs; those that have been read with their lengths and checksums. */
    private final List<Unit> read = new ArrayList<>();

    private final List<InPlace> linked = new ArrayList<>();

    CallInputs(List<Slice.Item> items, InputReader reader, Assignment assignment) throws IOException {
        this.reader = reader;
        this.assignment = assignment;
        program = assignment.program();
        List<CallUnit> all = new ArrayList<>();
        for (Slice.Item item : items) {
            List<Input> inputs = new ArrayList<>(item.members());
            read.add(new Unit(item.number(), item.name(), inputs, "", item.parameters()));
            List<CallUnit.Member> members = new ArrayList<>();
            for (int at = 0; at < inputs.size(); at++) {
                int index = at;
                Input input = inputs.get(at);
                members.add(CallUnit.Member.of(
                        input,
                        out -> inputs.set(index, copy(input, out)),
                        link(input).map(place -> place.file().address()).orElse("")));
            }
            all.add(CallUnit.of(item.number(), item.name(), members, program.grouping(), item.parameters()));
        }
        units = all.size() == 1 || program.sharesDirectory() ? all : all.subList(0, BatchSize.of(program, all));
        for (Slice.Item item : items.subList(0, assignment.linksInputs() ? units.size() : 0)) {
            item.members().forEach(input -> link(input).ifPresent(linked::add));
        }
        for (InPlace place : linked) {
            assignment.sources().check(place.file());
        }
    }

    /** For all the calls of a slice. */
    static InputReader reader(Storage storage, Assignment assignment) {
        return new InputReader(
                assignment.program().grouping() == null
                        ? new PackReader(storage)
                        : new PackReader(storage, FRAMES_FOR_GROUPS),
                assignment.sources());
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

    /** The outcomes of its units, with what the call has read of each in place. */
    List<Outcome> identified(List<Outcome> outcomes) {
        List<Outcome> all = new ArrayList<>();
        for (Outcome outcome : outcomes) {
            Unit unit = read.get(all.size());
            boolean inPlace = false;
            boolean whole = true;
            for (Input input : unit.members()) {
                inPlace |= input.inPlace() != null;
                whole &= input.crc() >= 0;
            }
            all.add(inPlace && whole ? outcome.withIdentity(unit.identity()) : outcome);
        }
        return all;
    }

    /** Only a program with a directory can have one. */
    private Optional<InPlace> link(Input input) {
        return Optional.ofNullable(input.inPlace())
                .filter(place -> assignment.linksInputs()
                        && place.isPlainFile()
                        && program.recipe().kind() != Recipe.Kind.PROCESSOR
                        && !program.sharesDirectory());
    }

    private Input copy(Input input, OutputStream out) throws IOException {
        try {
            return reader.copy(input, out);
        } catch (InPlaceFailure e) {
            boolean ofMember =
                    (program.grouping() != null || read.get(0).members().get(0).row())
                            && e.reason == InPlaceFailure.Reason.BAD_INPUT;
            throw ofMember ? new InPlaceFailure(e.reason, e.file, input.name() + ": " + e.getMessage()) : e;
        }
    }
}
