package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Calls that a program makes side by side, and answers in any order. It sends what each prints with its replies, and is
 * asked to end one that has run out of time.
 */
final class ConcurrentCalls extends ResidentCalls {
    /** A program that takes longer to give up one call is held up as a whole, by any of them. */
    private static final long CANCEL_MILLIS = 1000;

    private final List<SentCall> answered = new ArrayList<>();

    /** Whether it is to be started again once its calls have ended. */
    private boolean spoilt;

    ConcurrentCalls(Slot slot, Runnable release) {
        super(slot, release);
    }

    @Override
    public boolean hasRoom(boolean ahead) {
        return sent.isEmpty()
                || (!spoilt && !runner.printsPastReplies && sent.size() < slot.shared.program.concurrency());
    }

    @Override
    void attach() {
        answered.clear();
        spoilt = false;
    }

    @Override
    String mark() {
        return "";
    }

    @Override
    void wasSent(SentCall call) {
        call.control.takeTurn();
    }

    /** This may be from any of the calls. As a log it goes to all, and as an output to none. */
    @Override
    void printed(int stream, byte[] bytes, int count) throws IOException {
        boolean ambiguous = stream == 0 && sent.size() > 1 && slot.shared.program.stdoutIsOutput();
        runner.printsPastReplies |= ambiguous;
        for (SentCall call : sent.values()) {
            call.suspect |= ambiguous;
            call.accept(stream, bytes, count);
        }
    }

    @Override
    public void heard(ResidentReply reply) {
        super.heard(reply);
        SentCall call = sent.get(reply.id);
        if (call != null && call.answer.last() == reply) {
            call.findings.wallMillis = call.control.millis();
            answered.add(call);
            spoilt |= reply.restart;
        }
    }

    @Override
    void collect() throws IOException, InterruptedException {
        if (answered.isEmpty()) {
            return;
        }
        // All that they have printed was there before their replies.
        process.child.drain(this);
        if (runner.printsPastReplies) {
            answered.get(0).findings.notice =
                    "the program writes to descriptor 1 itself, as C code and child processes do, so its"
                            + " calls run one at a time: stdout is an output, and could not be divided. Send"
                            + " that text to"
                            + " stderr, or name the outputs with --returns";
        }
        end(answered);
        answered.clear();
        if (spoilt && sent.isEmpty()) {
            runner.stop();
        }
    }

    @Override
    void watch() throws IOException, InterruptedException {
        boolean heldUp = false;
        for (SentCall call : sent.values()) {
            if (call.cancelledAt < 0 && call.hasToEnd()) {
                call.cancelledAt = call.control.millis() - call.unheardMillis;
                process.child.unsent.write(("{\"cancel\":" + call.id + "}\n").getBytes(UTF_8));
            }
            heldUp |= call.cancelledAt >= 0
                    && call.control.millis() - call.unheardMillis > call.cancelledAt + CANCEL_MILLIS;
        }
        if (heldUp) {
            endProcess(true);
        }
    }

    @Override
    Collection<SentCall> running() {
        return sent.values();
    }
}
