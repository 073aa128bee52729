package io.tarmill.exec.workdir;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.job.Recipe;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** How many units can share one call, and so one directory. */
public final class BatchSize {
    /** For the paths on a command line. It is the default of xargs, and leaves room in every system's limit. */
    private static final int MOST_BYTES = 128 << 10;

    private BatchSize() {}

    /** The first so many of these, and at least one: none of them has an input or output at another's path. */
    public static int of(Program program, List<CallUnit> units) {
        Recipe.Kind kind = program.recipe().kind();
        boolean onCommandLine = kind == Recipe.Kind.COMMAND || kind == Recipe.Kind.SHELL;
        Set<String> taken = new HashSet<>();
        long bytes = 0;
        for (int count = 0; count < units.size(); count++) {
            CallUnit unit = units.get(count);
            Set<String> own = new HashSet<>(new OutputMatcher(program, new Placeholders(unit, 1)).patterns());
            for (CallUnit.Member file : unit.members()) {
                own.add(file.name());
                bytes += file.name().getBytes(UTF_8).length + 1;
            }
            if (count > 0
                    && ((onCommandLine && bytes > MOST_BYTES) || own.stream().anyMatch(taken::contains))) {
                return count;
            }
            taken.addAll(own);
        }
        return units.size();
    }
}
