package io.tarmill.ingest;

import io.tarmill.store.Input;
import io.tarmill.store.pack.Extent;

/** An {@link Input} whose bytes have no place yet. */
record Draft(int number, String name, String member, String problem, int supersedes) {
    static Draft of(Input input) {
        return new Draft(input.number(), input.name(), input.member(), input.problem(), input.supersedes());
    }

    /** Where plain tar puts it when it unpacks the pack; a name that no file system takes would stop tar. */
    String packPath() {
        return problem.isEmpty() ? name : "bad-name/" + number;
    }

    Input at(Extent extent) {
        return new Input(number, name, member, extent, problem, supersedes);
    }

    Input failed(String why) {
        return new Input(number, name, member, null, why, supersedes);
    }
}
