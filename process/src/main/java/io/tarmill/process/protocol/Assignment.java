package io.tarmill.process.protocol;

import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Place;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an executor needs once for the whole run.
 *
 * @param results the folder of the result packs, as {@code checkpoints} and {@code live} are those of their names
 * @param shipment the workspace path of the shipped files
 * @param scratch the folder of {@code --scratch}, if one was given
 * @param gpus the value of {@code --gpus}, if it is meant for the executors
 * @param shippedByWord the shipped files that no option names, and that the program therefore must not change
 * @param credentials values that are struck from the stored command lines
 * @param linksInputs whether a plain file in place is given to the program as a symbolic link
 * @param software what every executor must have; empty if the first decides, and absent if any will do
 */
public record Assignment(
        Place workspace,
        String results,
        String checkpoints,
        String live,
        Program program,
        String shipment,
        String version,
        @Nullable String scratch,
        @Nullable String gpus,
        Set<String> shippedByWord,
        List<String> credentials,
        InPlaceSources sources,
        boolean linksInputs,
        @Nullable Map<String, String> software)
        implements Serializable {
    /** As many as the largest slice has. */
    private static final int LARGEST_BATCH = 10_000;

    /** In the environment of a worker's executors: that machine's own {@code --scratch}. */
    public static final String SCRATCH_VARIABLE = "TARMILL_INTERNAL_SCRATCH";

    /** Likewise for its {@code --gpus}. */
    public static final String GPUS_VARIABLE = "TARMILL_INTERNAL_GPUS";

    /** The most units in one call. */
    public int filesPerCall() {
        return Math.max(1, Math.min(program.batch(), LARGEST_BATCH));
    }

    /** The most units that a slot runs at once. */
    public int filesPerSlot() {
        return filesPerCall() * Math.min(program.concurrency(), LARGEST_BATCH / filesPerCall());
    }
}
