package io.tarmill.exec.program;

import java.util.List;

/** What one call of a program is given: a unit, or a batch of them. */
public sealed interface CallInput permits CallUnit, CallInput.Batch {
    List<CallUnit> units();

    /** The inputs of all its units. */
    List<CallUnit.Member> members();

    /** Those that <code>{*}</code> stands for: all but the files that the rows of a sample sheet name. */
    default List<CallUnit.Member> listed() {
        boolean sheet =
                members().stream().anyMatch(member -> member.attributes().sheetRow() != null);
        return members().stream()
                .filter(member -> !sheet || member.row() != null)
                .toList();
    }

    /** What a function is called with: a path, a row, or a list of what each member or unit would give. */
    Object argument();

    /** Whether <code>{*}</code> has its meaning. */
    default boolean isSeveral() {
        return false;
    }

    /** The units of a call of this program. */
    static CallInput of(Program program, List<CallUnit> units) {
        return program.batch() > 0 ? new Batch(units) : units.get(0);
    }

    /** A program that takes batches gets one even for a single unit. */
    record Batch(List<CallUnit> units) implements CallInput {
        @Override
        public List<CallUnit.Member> members() {
            return units.stream().flatMap(unit -> unit.members().stream()).toList();
        }

        @Override
        public Object argument() {
            return units.stream().map(CallUnit::argument).toList();
        }

        @Override
        public boolean isSeveral() {
            return true;
        }
    }
}
