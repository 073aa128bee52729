package io.tarmill.cli;

import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Flag.Family;
import java.util.Arrays;
import java.util.List;

/** The headings of a long help text, in their order. An option stands under the first that has it. */
enum OptionGroup {
    COMMON(
            "Most used",
            List.of(
                    Flag.OUTPUT,
                    Flag.STDOUT,
                    Flag.STDIN,
                    Flag.REDUCE,
                    Flag.SHELL,
                    Flag.PYTHON,
                    Flag.TIMEOUT,
                    Flag.SLOTS,
                    Flag.NO_COPY,
                    Flag.SAMPLE,
                    Flag.POOL,
                    Flag.JOB)),
    SOURCE(
            "Source: what is read",
            List.of(
                    Flag.LIST,
                    Flag.FROM,
                    Flag.NESTED,
                    Flag.AS_FILES,
                    Flag.ADD,
                    Flag.NAME,
                    Flag.HEADER,
                    Flag.CONNECTIONS,
                    Flag.NO_SIGN_REQUEST,
                    Flag.SALVAGE,
                    Flag.THREADS)),
    INPUTS("Inputs: which files are taken, and how they are split", Flag.of(Family.SOURCE)),
    UNITS(
            "Units: what counts as done or failed, and what runs again",
            List.of(
                    Flag.GROUP_BY,
                    Flag.GROUP_SIZE,
                    Flag.REDO,
                    Flag.REDO_STALE,
                    Flag.KEEP_STALE,
                    Flag.ONLY,
                    Flag.CAUSE,
                    Flag.GROUP,
                    Flag.SEED)),
    PROGRAM("Attempts: the program", Flag.of(Family.PROGRAM)),
    LIMITS("Attempts: limits and stopping", Flag.of(Family.LIMITS, Family.REDUCERS)),
    MACHINES("Machines", Flag.of(Family.THIS_MACHINE, Family.OTHER_MACHINES)),
    OTHER("Other options", List.of(Flag.values()));

    final String heading;

    @SuppressWarnings("ImmutableEnumChecker") // Each is made by List.of or Stream.toList.
    private final List<Flag> flags;

    OptionGroup(String heading, List<Flag> flags) {
        this.heading = heading;
        this.flags = flags;
    }

    static OptionGroup of(Flag flag) {
        return Arrays.stream(values())
                .filter(group -> group.flags.contains(flag))
                .findFirst()
                .orElseThrow();
    }
}
