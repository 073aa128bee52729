package io.tarmill.process.executor;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.process.protocol.Message;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** When a slice may begin its next call. While the job is paced, the driver says that for each. For one thread. */
final class SliceTurns {
    private final SliceRun run;
    private boolean paced;
    private boolean granted;
    private long at = System.nanoTime();

    SliceTurns(SliceRun run) {
        this.run = run;
        paced = run.slice.paced();
    }

    boolean arePaced() {
        return paced || run.steering().paced();
    }

    /** Takes a turn and returns 0; or returns the milliseconds to wait before asking again, or -1 if none will come. */
    long take() throws IOException {
        if (!granted && !arePaced()) {
            return 0;
        } else if (!granted && System.nanoTime() - at >= 0) {
            Message.Turn turn = run.driver.turn();
            if (turn.equals(Message.Turn.NEVER)) {
                return -1;
            }
            granted = turn.granted();
            paced = turn.paced();
            at = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(turn.waitMillis());
        }
        long wait = TimeUnit.NANOSECONDS.toMillis(at - System.nanoTime());
        if (wait > 0 || !granted) {
            return Math.max(wait, 1);
        }
        granted = false;
        return 0;
    }

    /** Tells the driver that a call has said "not now". */
    void refused(RunningCall call, Attempt attempt) throws IOException {
        paced = true;
        run.driver.notNow(new Message.NotNow(call.numbers(), attempt.later().orElseThrow(), attempt.detail()));
    }
}
