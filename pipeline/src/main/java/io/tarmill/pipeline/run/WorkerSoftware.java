package io.tarmill.pipeline.run;

import io.tarmill.store.job.Software;
import io.tarmill.store.workspace.JobFolder;
import java.io.IOException;
import java.util.Map;

/**
 * Records what the workers have installed, where the driver runs no file and lacks the program. By then the run has its
 * version. So after an upgrade it has to end, and the next one finds the results stale.
 */
final class WorkerSoftware {
    private WorkerSoftware() {}

    /** Returns why the run has to end, or an empty text. */
    static String record(JobFolder folder, Map<String, String> found) throws IOException {
        Software before = folder.spec().orElseThrow().shipping().software();
        if (before.now().equals(found)) {
            return "";
        }
        folder.change(spec -> spec.withShipping(spec.shipping().with(before.foundAs(found), false)));
        return before.first().isEmpty()
                ? ""
                : "the workers have other software than in the job's last run ("
                        + String.join(", ", Software.differing(before.now(), found))
                        + "), and that is recorded now. Run the same command again";
    }
}
