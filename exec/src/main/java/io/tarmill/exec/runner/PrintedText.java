package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** One stream of a program that is sent calls ahead, cut at the marks that it writes after each. */
final class PrintedText {
    interface Listener {
        void text(byte[] bytes, int count) throws IOException;

        void mark();
    }

    private final byte[] mark;
    private final Listener listener;

    /** How much of a mark the bytes so far end in. */
    private int matched;

    PrintedText(String mark, Listener listener) {
        this.mark = mark.getBytes(UTF_8);
        this.listener = listener;
    }

    /** Its first byte occurs in it only once, and no data can be expected to hold it. */
    static String newMark() {
        return "\u001e" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    void accept(byte[] bytes, int count) throws IOException {
        for (int at = 0; at < count; ) {
            if (bytes[at] == mark[matched]) {
                at++;
                matched = (matched + 1) % mark.length;
                if (matched == 0) {
                    listener.mark();
                }
            } else if (matched > 0) {
                listener.text(mark, matched);
                matched = 0;
            } else {
                int start = at;
                while (at < count && bytes[at] != mark[0]) {
                    at++;
                }
                listener.text(Arrays.copyOfRange(bytes, start, at), at - start);
            }
        }
    }
}
