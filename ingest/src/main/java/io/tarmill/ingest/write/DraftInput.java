package io.tarmill.ingest.write;

import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.pack.Extent;

/** An {@link Input} whose bytes have no place yet. */
public record DraftInput(
        int number,
        String name,
        String member,
        String problem,
        int supersedes,
        boolean row,
        InputAttributes attributes) {
    public DraftInput(int number, String name, String member, String problem, int supersedes) {
        this(number, name, member, problem, supersedes, false, InputAttributes.NONE);
    }

    public static DraftInput of(Input input) {
        return new DraftInput(
                input.number(),
                input.name(),
                input.member(),
                input.problem(),
                input.supersedes(),
                input.row(),
                input.attributes());
    }

    /** Where plain tar puts it when it unpacks the pack; a name that no file system takes would stop tar. */
    public String packPath() {
        return problem.isEmpty() ? name : "bad-name/" + number;
    }

    public Input at(Extent extent) {
        return new Input(number, name, member, extent, null, problem, supersedes, row, attributes);
    }

    public Input at(InPlace place) {
        return new Input(number, name, member, null, place, problem, supersedes, row, attributes);
    }

    public Input failed(String why) {
        return new Input(number, name, member, null, why, supersedes);
    }

    public DraftInput asRow(boolean isRow) {
        return new DraftInput(number, name, member, problem, supersedes, isRow, attributes);
    }

    public DraftInput with(InputAttributes others) {
        return new DraftInput(number, name, member, problem, supersedes, row, others);
    }
}
