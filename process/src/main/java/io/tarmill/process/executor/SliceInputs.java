package io.tarmill.process.executor;

import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.BatchSize;
import io.tarmill.process.protocol.Slice;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.pack.PackReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Turns the files of a slice into what the program gets. */
final class SliceInputs {
    /** The members of a group may lie far apart. */
    private static final int FRAMES_FOR_GROUPS = 8;

    private final PackReader packs;
    private final Program program;

    SliceInputs(Storage storage, Program program) {
        packs = program.grouping() == null ? new PackReader(storage) : new PackReader(storage, FRAMES_FOR_GROUPS);
        this.program = program;
    }

    /** As many of the first files as can share a call. */
    List<CallUnit> forOneCall(List<Slice.Item> items) throws IOException {
        List<CallUnit> units = new ArrayList<>();
        for (Slice.Item item : items) {
            List<CallUnit.Member> members = new ArrayList<>();
            for (Slice.Member member : item.members()) {
                members.add(CallUnit.Member.stored(
                        member.name(), member.extent(), member.row(), member.attributes(), packs));
            }
            units.add(CallUnit.of(item.number(), item.name(), members, program.grouping() != null));
        }
        return units.size() == 1 ? units : units.subList(0, BatchSize.of(program, units));
    }
}
