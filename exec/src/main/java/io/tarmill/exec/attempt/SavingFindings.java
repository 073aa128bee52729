package io.tarmill.exec.attempt;

import io.tarmill.exec.os.OpenFiles;
import io.tarmill.store.result.CheckpointPack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is learnt of the checkpoint of an attempt that was stopped. */
public final class SavingFindings {
    /** Whether all its processes have ended by themselves after a stop, a time-out or exit code 85. */
    public boolean mayHaveSaved;

    /** Whether it had to be killed after its grace. */
    public boolean outlastedGrace;

    /** What it has saved; empty if there is nothing that can be trusted. */
    public List<CheckpointPack.Entry> checkpoint = List.of();

    /** Why it cannot be. */
    public @Nullable Discard discard;

    /** As last seen before the stop. */
    public OpenFiles openFiles = OpenFiles.UNKNOWN;
}
