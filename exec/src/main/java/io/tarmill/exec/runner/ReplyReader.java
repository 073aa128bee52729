package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Cuts what a resident program writes to descriptor 4 into lines, and the bytes that follow them. */
final class ReplyReader {
    /** The stream of a {@link ChildProcess.Sink} that it reads. */
    static final int REPLIES = 2;

    private static final int LONGEST_LINE = 64 << 20;
    private static final int SHOWN = 200;

    interface Listener {
        /** Where bytes go that follow a line. */
        OutputStream targetOf(ResidentReply reply, ResidentReply.Payload payload) throws IOException;

        /** A line has come, and its bytes. */
        void heard(ResidentReply reply) throws IOException;

        /** Nothing more can be understood. */
        void broke(String why);
    }

    private ByteArrayOutputStream line = new ByteArrayOutputStream();
    private @Nullable ResidentReply open;
    private int payloads;
    private OutputStream target = OutputStream.nullOutputStream();
    private long left;
    private boolean broken;

    void accept(byte[] bytes, int count, Listener listener) throws IOException {
        for (int at = 0; at < count && !broken; ) {
            if (left > 0) {
                int some = (int) Math.min(left, count - at);
                target.write(bytes, at, some);
                left -= some;
                at += some;
            } else {
                at = readLine(bytes, at, count, listener);
            }
            while (open != null && left == 0) {
                goOn(open, listener);
            }
        }
    }

    /** Returns how far it has come. */
    private int readLine(byte[] bytes, int start, int count, Listener listener) {
        int end = start;
        while (end < count && bytes[end] != '\n') {
            end++;
        }
        line.write(bytes, start, end - start);
        if (line.size() > LONGEST_LINE) {
            broken = true;
            listener.broke("the reply passes the limit of 64 MiB for a line; send the result as bytes, in \"outputs\"");
        } else if (end < count && line.size() > 0) {
            byte[] whole = line.toByteArray();
            line = new ByteArrayOutputStream();
            open = ResidentReply.parse(whole);
            payloads = 0;
            broken = open == null;
            if (broken) {
                listener.broke("the reply is not a JSON object on one line: "
                        + new String(whole, 0, Math.min(whole.length, SHOWN), UTF_8));
            }
        }
        return end + 1;
    }

    private void goOn(ResidentReply reply, Listener listener) throws IOException {
        if (payloads < reply.payloads.size()) {
            ResidentReply.Payload next = reply.payloads.get(payloads++);
            target = listener.targetOf(reply, next);
            left = next.size();
        } else {
            open = null;
            listener.heard(reply);
        }
    }
}
