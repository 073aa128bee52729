package io.tarmill.store.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
    @TempDir
    Path folder;

    private Storage storage;
    private Lease lease;
    private Journal writer;

    @BeforeEach
    void open() throws IOException {
        storage = Storage.at(folder.toString(), Map.of());
        lease = lease(Lease.EXPIRY).orElseThrow();
        writer = claimed(lease, Journal.Mend.REFUSE);
    }

    @AfterEach
    void release() {
        lease.close();
    }

    @Test
    void aLongLogIsFewFilesAndAFollowerSeesEachRecordOnce() throws IOException {
        List<Integer> seen = new ArrayList<>();
        Journal follower = new Journal(storage, "j", record -> seen.add(new Decoder(record).integer()));
        for (int i = 1; i <= 1100; i++) {
            append(writer, lease, i);
            if (i % 47 == 0) {
                follower.refresh();
            }
        }
        follower.refresh();
        assertThat(seen)
                .isEqualTo(IntStream.rangeClosed(1, 1100).boxed().toList())
                .isEqualTo(records());
        assertThat(storage.list("j")).hasSizeLessThan(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void aWriterWhoseLeaseWasTakenAddsNothing(int laterSegments) throws IOException {
        append(writer, lease, 1);
        try (Lease next = lease(Duration.ZERO).orElseThrow()) {
            Journal successor = claimed(next, Journal.Mend.REFUSE);
            for (int i = 0; i < laterSegments; i++) {
                append(successor, next, 2);
            }
            assertThatThrownBy(() -> append(writer, lease, 99)).hasMessageContaining("another run has taken over");
            append(successor, next, 3);
        }
        assertThat(records()).startsWith(1).endsWith(3).doesNotContain(99).hasSize(2 + laterSegments);
    }

    @Test
    void aLiveHolderKeepsTheLeaseAndAReleasedOneIsTakenAtOnce() throws IOException {
        assertThat(lease(Lease.EXPIRY)).isEmpty();
        lease.close();
        lease = lease(Duration.ofDays(1)).orElseThrow();
        assertThat(lease.epoch()).isEqualTo(2);
    }

    @Test
    void aSilentHolderOnAnotherHostIsWaitedOutWhateverItsClockSays() throws IOException {
        lease.close();
        storage.replace("l/000005.json", Json.pretty(new LeaseHolder("far", "", 1, 1, 1, Long.MAX_VALUE, false, null)));
        long start = System.nanoTime();
        lease = lease(Duration.ofMillis(600)).orElseThrow();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(600));
        assertThat(lease.epoch()).isEqualTo(6);
    }

    @Test
    void aTornLastSegmentIsPassedOverAndItsNumberUsedAgain() throws IOException {
        append(writer, lease, 1);
        append(writer, lease, 2);
        Files.write(folder.resolve("j/0000000003-0000000003.log"), new byte[7]);
        assertThat(records()).containsExactly(1);
        Journal next = claimed(lease, Journal.Mend.REFUSE);
        append(next, lease, 3);
        assertThat(records()).containsExactly(1, 3);
        assertThat(List.of(writer.droppedTornSegment(), next.droppedTornSegment()))
                .containsExactly(false, true);
    }

    @ParameterizedTest
    @CsvSource({"SKIP, true, '[1, 3]'", "SKIP, false, '[1, 3]'", "TRUNCATE, true, [1]", "TRUNCATE, false, [1]"})
    void damageInTheMiddleIsAnErrorUntilItIsMended(Journal.Mend mend, boolean deleted, String left) throws IOException {
        for (int i = 1; i <= 3; i++) {
            append(writer, lease, i);
        }
        Path second = Files.write(folder.resolve("j/0000000003-0000000003.log"), new byte[40]);
        if (deleted) {
            Files.delete(second);
        }
        assertThatThrownBy(this::records).isInstanceOf(DamagedException.class).hasMessageContaining("verify");
        claimed(lease, mend);
        assertThat(records()).hasToString(left);
    }

    private Optional<Lease> lease(Duration expiry) throws IOException {
        return Lease.acquire(storage, "l", expiry, note -> {});
    }

    private Journal claimed(Lease held, Journal.Mend mend) throws IOException {
        Journal journal = new Journal(storage, "j", record -> {});
        journal.claim(held, mend);
        return journal;
    }

    private static void append(Journal journal, Lease held, int value) throws IOException {
        journal.append(List.of(new Encoder().number(value).toBytes()), held, () -> {});
    }

    private List<Integer> records() throws IOException {
        List<Integer> seen = new ArrayList<>();
        new Journal(storage, "j", record -> seen.add(new Decoder(record).integer())).refresh();
        return seen;
    }
}
