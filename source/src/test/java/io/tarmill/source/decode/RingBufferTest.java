package io.tarmill.source.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RingBufferTest {
    private record Lent(ByteBuffer room, ByteBuffer expected, long position) {}

    @Test
    void noRoomIsGivenOutAgainBeforeItIsFreed() {
        Random dice = new Random(1);
        RingBuffer ring = new RingBuffer(1000);
        Deque<Lent> lent = new ArrayDeque<>();
        int fromTheRing = 0;
        for (int step = 0; step < 20_000; step++) {
            if (lent.isEmpty() || (lent.size() < 12 && dice.nextBoolean())) {
                byte[] bytes = new byte[dice.nextInt(dice.nextInt(20) == 0 ? 1500 : 300)];
                dice.nextBytes(bytes);
                ByteBuffer room = ring.take(bytes.length).put(0, bytes);
                fromTheRing += room.array().length == 1000 ? 1 : 0;
                lent.add(new Lent(room, ByteBuffer.wrap(bytes), ring.position()));
            } else {
                Lent oldest = lent.remove();
                assertThat(oldest.room()).isEqualTo(oldest.expected());
                ring.freeUpTo(oldest.position());
            }
        }
        assertThat(fromTheRing).isBetween(3000, 9500);
    }
}
