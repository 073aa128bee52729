package io.tarmill.store.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.store.journal.Activity;
import io.tarmill.store.journal.Lease;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TickerTest {
    private static final RuntimeException FAULT = new ArithmeticException("in a tick");

    @Test
    void aFailedTickIsHeardOfAtOnceAndThrownAtTheEnd() throws Exception {
        CompletableFuture<Throwable> heard = new CompletableFuture<>();
        Ticker ticker = new Ticker(
                "test",
                1,
                () -> {
                    throw FAULT;
                },
                heard::complete);
        assertThat(heard.get(30, TimeUnit.SECONDS)).isSameAs(FAULT);
        assertThatThrownBy(ticker::close).hasCause(FAULT);
    }

    @Test
    void aLeaseWhoseHeartbeatHasFailedSaysSo(@TempDir Path folder) throws Exception {
        try (Lease lease = Lease.acquire(Storage.at(folder.toString(), Map.of()), "lease", Lease.EXPIRY, note -> {})
                .orElseThrow()) {
            AtomicInteger beats = new AtomicInteger();
            lease.publish(() -> {
                if (beats.getAndIncrement() > 0) {
                    throw FAULT;
                }
                return Activity.QUIET;
            });
            await().untilAsserted(() -> assertThatThrownBy(lease::check).hasCause(FAULT));
        }
    }
}
