package io.tarmill.exec.runner;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Calls that a program makes one after the other. If they are quick and the program allows it, the next ones wait in
 * its pipe. The oldest that is not answered is then the one that it is at, and marks divide what it prints.
 */
final class QueuedCalls extends ResidentCalls {
    /** So much work is sent ahead. */
    private static final long AHEAD_NANOS = 20_000_000;

    private static final int MOST_AHEAD = 512;
    private static final long MOST_UNSENT = 1 << 20;

    /** Beside calls this long, the wait for the next does not show. */
    private static final long SLOW_NANOS = 500_000_000;

    /** Replies are read many at a time if the program has work for several such pauses. */
    private static final long PAUSE_NANOS = 1_000_000;

    private static final long BETWEEN_MEASURES_NANOS = 20_000_000;

    /** For stdout and stderr: the calls whose mark is still to come. */
    private final List<Deque<SentCall>> unmarked = List.of(new ArrayDeque<>(), new ArrayDeque<>());

    private final List<PrintedText> streams = new ArrayList<>();
    private long lastEnd;
    private long lastMeasure = System.nanoTime() - BETWEEN_MEASURES_NANOS;

    /** How long a call has taken of late. */
    private long usualNanos = SLOW_NANOS;

    QueuedCalls(Slot slot, Runnable release) {
        super(slot, release);
    }

    @Override
    public boolean hasRoom(boolean ahead) {
        return sent.isEmpty()
                || (ahead
                        && !process.mark.isEmpty()
                        && usualNanos < SLOW_NANOS
                        && sent.size() <= Math.min(1 + AHEAD_NANOS / usualNanos, MOST_AHEAD)
                        && process.child.unsent.size() < MOST_UNSENT);
    }

    @Override
    void attach() {
        streams.clear();
        for (int index = 0; index < unmarked.size(); index++) {
            int stream = index;
            Deque<SentCall> calls = unmarked.get(index);
            calls.clear();
            streams.add(new PrintedText(process.mark, new PrintedText.Listener() {
                @Override
                public void text(byte[] bytes, int count) throws IOException {
                    if (!calls.isEmpty()) {
                        calls.peek().accept(stream, bytes, count);
                    }
                }

                @Override
                public void mark() {
                    if (!calls.isEmpty()) {
                        calls.poll().marks++;
                    }
                }
            }));
        }
    }

    @Override
    String mark() {
        return process.mark;
    }

    @Override
    void wasSent(SentCall call) {
        if (sent.size() == 1) {
            lastEnd = System.nanoTime();
            call.control.takeTurn();
        } else {
            call.control.awaitTurn();
        }
        if (!process.mark.isEmpty()) {
            unmarked.forEach(calls -> calls.add(call));
        }
    }

    @Override
    void printed(int stream, byte[] bytes, int count) throws IOException {
        if (!process.mark.isEmpty()) {
            streams.get(stream).accept(bytes, count);
        } else if (!sent.isEmpty()) {
            oldest().accept(stream, bytes, count);
        }
    }

    @Override
    void collect() throws IOException, InterruptedException {
        if (oldest().answer.last() != null && !isWhole(oldest())) {
            // All that it has printed was there before its reply.
            process.child.drain(this);
            if (process.mark.isEmpty()) {
                oldest().marks = unmarked.size();
            } else if (!isWhole(oldest())) {
                broke("the program has replied without first writing the request's \"mark\" to stdout and stderr");
            }
        }
        List<SentCall> answered = new ArrayList<>();
        for (Iterator<SentCall> calls = sent.values().iterator(); calls.hasNext(); ) {
            SentCall call = calls.next();
            if (!isWhole(call)) {
                break;
            }
            answered.add(call);
        }
        if (!answered.isEmpty()) {
            finish(answered);
        }
    }

    private void finish(List<SentCall> answered) throws IOException, InterruptedException {
        long now = System.nanoTime();
        long each = Math.max((now - lastEnd) / answered.size(), 1);
        usualNanos = usualNanos == SLOW_NANOS ? each : (3 * usualNanos + each) / 4 + 1;
        lastEnd = now;
        for (SentCall call : answered) {
            call.findings.cpuMillis = 0;
            // When it ended, nobody saw.
            call.findings.wallMillis = (each + ThreadLocalRandom.current().nextLong(1_000_000)) / 1_000_000;
            usualNanos = requireNonNull(call.answer.last()).skipped ? SLOW_NANOS : usualNanos;
        }
        if (now - lastMeasure >= BETWEEN_MEASURES_NANOS) {
            lastMeasure = now;
            whole.memory = process.noteCpuTime(answered.get(0).findings);
        }
        end(answered);
        if (!sent.isEmpty()) {
            oldest().control.takeTurn();
        }
    }

    @Override
    void beforeListening() {
        if (sent.size() > 4
                && sent.size() * usualNanos > 4 * PAUSE_NANOS
                && usualNanos < PAUSE_NANOS / 2
                && process.child.unsent.size() == 0) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    @Override
    void watch() throws IOException, InterruptedException {
        if (oldest().hasToEnd()) {
            endProcess(true);
        }
    }

    @Override
    Collection<SentCall> running() {
        return List.of(oldest());
    }

    private boolean isWhole(SentCall call) {
        return call.answer.last() != null && call.marks == unmarked.size();
    }

    private SentCall oldest() {
        return sent.values().iterator().next();
    }
}
