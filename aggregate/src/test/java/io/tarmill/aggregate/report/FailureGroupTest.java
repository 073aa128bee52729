package io.tarmill.aggregate.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.aggregate.fold.JobTestBase;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FailureGroupTest extends JobTestBase {
    @Test
    void thousandsOfFailuresReadAsThreeProblems() throws IOException {
        work.addInputs(2);
        work.addInputs(
                IntStream.range(3, 3003)
                        .mapToObj(n -> "logs/day-" + n + "x.json")
                        .toList(),
                0,
                Map.of());
        for (int n = 3; n < 3003; n++) {
            List<String> said = List.of(
                    "ValueError: could not convert string to float: 'v" + (char) ('a' + n % 26) + "'",
                    "cannot read logs/day-" + n + "x.json at byte " + n * 7 + " (0x" + Integer.toHexString(n) + ")",
                    "day-" + n + "x: offset " + (1500 - n) + ".5 is out of range");
            Outcome outcome = new Outcome(n, n % 3 == 0 ? Cause.SIGNAL : Cause.EXIT, 1, said.get(n % 3), 0, 1, -1, -1);
            work.job.ledger().record(new Origin("p", 1, "m", "v"), List.of(outcome), 1);
        }
        work.job.ledger().flush();
        Job stored = work.job.folder().read();

        List<FailureGroup> groups =
                FailureGroup.of(stored, JobSpec.Limits.DEFAULT, Map.of(), new JobAddress("my work", "main"));

        assertThat(groups).extracting(FailureGroup::files).containsExactly(1000, 1000, 1000);
        assertThat(groups)
                .extracting(FailureGroup::retry)
                .containsExactly(
                        "tarmill retry 'my work' --cause signal",
                        "tarmill retry 'my work' --group " + groups.get(1).id(),
                        "tarmill retry 'my work' --group " + groups.get(2).id());
    }
}
