package io.tarmill.store.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Remark;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.SavedCheckpoint;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Extent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
    void theOrderIsThatOfEachInputsLastMention() throws IOException {
        Random random = new Random(1);
        List<Integer> order = new ArrayList<>(List.of(1, 2));
        for (int batch = 0; batch < 40; batch++) {
            List<Input> inputs = new ArrayList<>();
            for (int left = random.nextInt(80); left > 0; left--) {
                int number = catalog.size() + inputs.size() + 1;
                Integer gone = random.nextInt(9) == 0 ? order.remove(random.nextInt(order.size())) : 0;
                inputs.add(new Input(number, "f" + number, "f" + number, BYTES, "", gone));
                order.add(number);
            }
            int[] moved = random.ints(random.nextInt(4), 0, order.size())
                    .map(order::get)
                    .distinct()
                    .toArray();
            for (Integer number : moved) {
                order.remove(number);
                order.add(number);
            }
            catalog.append(new Catalog.Batch(List.of(), inputs, IngestState.NOT_STARTED, ""), moved, inputsLease);
        }
        Job job = stored();
        assertThat(job.numbers().boxed()).containsExactlyElementsOf(order);
        assertThat(job.units().counting().stream().boxed()).containsExactlyInAnyOrderElementsOf(order);
        assertThat(IntStream.rangeClosed(1, catalog.size() + 1).filter(job.units()::counts))
                .containsExactlyInAnyOrderElementsOf(order);
        assertThat(job.units().name(1234)).isEqualTo("f1234");
    }

    @Test
    void aRowKeepsItsMarkAndItsAttributes() throws IOException {
        Input row = new Input(3, "r.json", "t.csv", BYTES, null, "", 0, true, InputAttributes.of(5000, true));
        add(row, new Input(4, "d", "d", BYTES, "", 0));
        assertThat(stored().catalog().get(3)).isEqualTo(row);
        assertThat(stored().catalog().rows().stream()).containsExactly(3);
    }

    @ParameterizedTest
    @EnumSource(Cause.class)
    void aFailureCanCountAgainOnlyIfItIsTheProgramsOwn(Cause cause) throws IOException {
        attempt("p", 1, cause, "");
        attempt("q", 1, cause, "");
        ledger.setAside(units(1));
        assertThat(stored().counts()).isEqualTo(new FileCounts(0, 0, 2));
        List<Ledger.Entry> reusable = stored().ledger().reusable(1, 1);
        assertThat(reusable.stream().map(entry -> entry.origin().pack()))
                .isEqualTo(
                        EnumSet.of(Cause.EXIT, Cause.SIGNAL, Cause.MISSING_OUTPUT)
                                        .contains(cause)
                                ? List.of("q")
                                : List.of());
        ledger.reuse(
                reusable.stream().map(entry -> new Ledger.Reuse(entry, false)).toList());
        assertThat(stored().counts().failed()).isEqualTo(reusable.size());
    }

    @Test
    void aPardonedFailureNeverCountsAgainAndLeavesOneAttempt() throws IOException {
        attempt("p", 1, Cause.EXIT, "");
        attempt("q", 1, Cause.EXIT, "");
        ledger.pardon(List.of(1));
        assertThat(stored().ledger().reusable(1, 1)).isEmpty();
        ledger.pardon(List.of(1));
        attempt("r", 1, Cause.EXIT, "");
        assertThat(stored().state(1)).isEqualTo(State.PENDING);
    }

    @Test
    void aResultThatIsSetAsideCountsForAnotherUnitUntilItIsReopened() throws IOException {
        attempt("p", 1, null, "");
        ledger.setAside(units(1));
        assertThat(stored().inState(State.DONE).isEmpty()).isTrue();
        ledger.reuse(List.of(new Ledger.Reuse(ledger.reusable(1, 2).get(0), true)));
        assertThat(stored().results()).containsExactly(new ResultRef(2, "b~2", "p", 1, 1));
        assertThat(stored().stale("v1").stream()).containsExactly(2);
        assertThat(stored().ledger().attemptsMade()).isEqualTo(1);
        assertThat(List.of(ledger.history(2).size(), ledger.attempts(2), ledger.version(2)))
                .containsExactly(1, 1, "v1");
        ledger.setAside(units(2));
        attempt("q", 2, null, "");
        assertThat(stored().stale("v1").isEmpty()).isTrue();
        assertThat(List.of(stored().isStale(2, "v1"), stored().isStale(2, "v2")))
                .containsExactly(false, true);
        ledger.repack("p", new Origin("p2", 1, "", ""), Set.of());
        assertThat(stored().ledger().reusable(1, 1)).isEmpty();
        attempt("r", 1, null, "");
        ledger.reopen(IntStream.of(1));
        assertThat(stored().ledger().reusable(1, 2)).isEmpty();
    }

    @Test
    void aSuccessAfterAFileWasGivenUpCounts() throws IOException {
        attempt("p", 1, Cause.LOST, "");
        attempt("q", 1, null, "Error: a remark");
        attempt("q", 2, null, "");
        assertThat(stored().counts()).isEqualTo(new FileCounts(2, 0, 0));
        assertThat(stored().remarked(Remark.ERROR_LINE)).containsExactly(1);
        assertThat(stored().ledger().history(1))
                .extracting(entry -> entry.origin().pack())
                .containsExactly("p", "q");
        ledger.reject(2, "q", "line 1");
        assertThat(stored().counts()).isEqualTo(new FileCounts(1, 1, 0));
        assertThat(stored().failures()).extracting(Job.Failure::detail).containsExactly("line 1");
    }

    @Test
    void aResultFromTheCheckpointOfAnotherVersionIsStaleAndNeverCountsAgain() throws IOException {
        Consequence saves = new Consequence(Consequence.Effect.UNCOUNTED, "", new SavedCheckpoint("c", 1, 1));
        ledger.record(
                new Origin("p", 1, "machine", "v0"),
                List.of(new Outcome(1, Cause.EXIT, 85, "", 0, 1, -1, -1, saves)),
                2);
        assertThat(stored().checkpoints()).isEqualTo(Map.of("c", 1));
        assertThat(stored().ledger().attempts(1)).isZero();
        Consequence resumes = new Consequence(Consequence.Effect.COUNTED, "c", null);
        ledger.record(
                new Origin("q", 1, "machine", "v1"), List.of(new Outcome(1, null, 0, "", 0, 1, -1, -1, resumes)), 2);
        assertThat(stored().stale("v1").stream()).containsExactly(1);
        assertThat(stored().checkpoints()).isEmpty();
        assertThat(stored().ledger().reusable(1, 1)).isEmpty();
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

    private static BitSet units(int unit) {
        BitSet units = new BitSet();
        units.set(unit);
        return units;
    }
}
