package io.tarmill.store.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Extent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules by which catalog and ledger decide where a file stands. Every check reads the stored form back. */
class JobTest {
    private static final Extent BYTES = new Extent("inputs/p", 0, 1, 512, 1, -1);

    private JobFolder folder;
    private Lease inputsLease;
    private Lease lease;
    private Catalog catalog;
    private Ledger ledger;

    @BeforeEach
    void open(@TempDir Path dir) throws IOException {
        Workspace workspace = Workspace.openOrCreate(Storage.at(dir.toString(), Map.of()), "source");
        folder = workspace.job("main");
        inputsLease = workspace.leaseInputs(note -> {}).orElseThrow();
        lease = folder.lease(note -> {});
        catalog = workspace.catalogForWriting(inputsLease);
        ledger = folder.ledgerForWriting(lease);
        add(new Input(1, "a", "a.bz2", BYTES, "", 0), new Input(2, "b~2", "b", BYTES, "", 0));
    }

    @AfterEach
    void release() {
        lease.close();
        inputsLease.close();
    }

    @Test
    void inputsComeBackAsTheyWereStored() throws IOException {
        Input bad = new Input(3, "c", "c.bz2", null, "its CRC is wrong", 0);
        add(bad);
        assertThat(stored().catalog().inputs())
                .containsExactly(new Input(1, "a", "a.bz2", BYTES, "", 0), new Input(2, "b~2", "b", BYTES, "", 0), bad);
        assertThat(stored().failures()).extracting(Job.Failure::cause).containsExactly(Cause.BAD_INPUT);
    }

    @Test
    void theFirstSuccessCountsWhateverFollows() throws IOException {
        attempt("first", 1, null, "");
        attempt("second", 1, null, "");
        attempt("third", 1, Cause.LOST, "");
        assertThat(stored().results().toList()).extracting(ResultRef::pack).containsExactly("first");
        assertThat(stored().ledger().history(1)).hasSize(3);
    }

    @Test
    void aCancelledFileStaysSoUntilItIsReopened() throws IOException {
        attempt("", 1, Cause.CANCELLED, "");
        attempt("unseen", 1, null, "");
        ledger.pardon(List.of(1));
        assertThat(stored().failures()).extracting(Job.Failure::cause).containsExactly(Cause.CANCELLED);
        ledger.reopen(IntStream.of(1));
        attempt("again", 1, null, "");
        assertThat(stored().results().toList()).extracting(ResultRef::pack).containsExactly("again");
    }

    @Test
    void aFileFailsAtItsLastAttemptAndAPardonGivesOneBack() throws IOException {
        attempt("p", 1, Cause.EXIT, "");
        assertThat(stored().state(1)).isEqualTo(State.PENDING);
        attempt("q", 1, Cause.EXIT, "");
        assertThat(stored().counts()).isEqualTo(new FileCounts(0, 1, 1));
        ledger.pardon(List.of(1));
        assertThat(stored().state(1)).isEqualTo(State.PENDING);
        assertThat(stored().ledger().attempts(1)).isEqualTo(1);
    }

    @Test
    void aSupersededOrReopenedResultIsWithdrawn() throws IOException {
        attempt("p", 1, null, "");
        attempt("p", 2, null, "");
        add(new Input(3, "a", "a.bz2", BYTES, "", 1));
        ledger.reopen(IntStream.of(2));
        assertThat(stored().results().toList()).isEmpty();
        assertThat(stored().counts()).isEqualTo(new FileCounts(0, 0, 2));
    }

    @Test
    void aRejectionHoldsForOneResultAndOneSetOfReducers() throws IOException {
        ledger.useReducers("sum");
        attempt("p", 1, null, "");
        ledger.reject(1, "another pack", "stale");
        assertThat(stored().state(1)).isEqualTo(State.DONE);
        ledger.reject(1, "p", "line 1");
        ledger.useReducers("sum");
        assertThat(stored().failure(1).orElseThrow().cause()).isEqualTo(Cause.BAD_OUTPUT);
        ledger.useReducers("concat");
        assertThat(stored().state(1)).isEqualTo(State.DONE);
    }

    @Test
    void aLaterFormatIsRefusedAsSuch() throws IOException {
        folder.storage().replace("tarmill.json", "{\"format\": 4}".getBytes(UTF_8));
        assertThatThrownBy(() -> Workspace.open(folder.storage())).hasMessageContaining("later release");
    }

    private void add(Input... inputs) throws IOException {
        catalog.append(new Catalog.Batch(List.of(), List.of(inputs), IngestState.NOT_STARTED, ""), inputsLease);
    }

    private void attempt(String pack, int input, Cause cause, String detail) {
        ledger.record(new Origin(pack, 1, "machine", "v1"), List.of(outcome(input, cause, detail)), 2);
    }

    private static Outcome outcome(int input, Cause cause, String detail) {
        return new Outcome(input, cause, 1, detail, 0, 1, -1, -1);
    }

    private Job stored() throws IOException {
        ledger.flush();
        return folder.read();
    }
}
