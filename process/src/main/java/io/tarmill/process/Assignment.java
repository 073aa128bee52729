package io.tarmill.process;

import io.tarmill.exec.Program;
import io.tarmill.store.fs.Place;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What an executor needs once for the whole run.
 *
 * @param shipment the workspace path of the shipped files
 * @param scratch the folder of {@code --scratch}, if one was given
 */
public record Assignment(
        Place workspace,
        Program program,
        String shipment,
        String version,
        @Nullable String scratch) implements Serializable {
    /** In the environment of a worker's executors: that machine's own {@code --scratch}. */
    public static final String SCRATCH_VARIABLE = "TARMILL_INTERNAL_SCRATCH";
}
