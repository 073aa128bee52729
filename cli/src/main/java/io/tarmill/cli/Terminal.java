package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.fs.Json;
import io.tarmill.text.Words;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The two output streams, in UTF-8 whatever the locale. Data goes to one; messages and progress to the other. */
final class Terminal implements Observer {
    private static final long PLAIN_EVERY_MILLIS = 30_000;
    private static final long FIRST_PLAIN_MILLIS = 5000;
    private static final int MOST_WITHHELD = 1000;
    private static final String CLEAR_LINE = "\r\033[K";

    final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);

    private final PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8);
    /** The launcher gives the width if stderr is a terminal, which Java itself cannot tell. */
    private final int columns = Integer.getInteger("tarmill.columns", 0);

    private final long start = System.nanoTime();
    /** The Python package gets each message as a line of JSON. It is no part of the interface. */
    private final boolean forPackage = Boolean.getBoolean("tarmill.events");

    private long nextPlain = FIRST_PLAIN_MILLIS;
    private boolean barShown;
    private volatile boolean verbose;

    /** With {@code --quiet}, the last of what would have been printed on stderr. */
    private @Nullable Deque<String> withheld;

    static boolean stdoutIsTerminal() {
        return Boolean.getBoolean("tarmill.stdoutIsTerminal");
    }

    void beVerbose() {
        verbose = true;
    }

    synchronized void beQuiet() {
        withheld = new ArrayDeque<>();
    }

    /** Prints what was held back, and all that follows. */
    synchronized void speakUp() {
        Deque<String> held = withheld;
        withheld = null;
        if (held != null) {
            held.forEach(this::write);
        }
    }

    private synchronized void write(String text) {
        if (withheld == null) {
            err.print(text);
            err.flush();
        } else {
            withheld.add(text);
            if (withheld.size() > MOST_WITHHELD) {
                withheld.remove();
            }
        }
    }

    boolean isVerbose() {
        return verbose;
    }

    long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    void print(String data) throws IOException {
        out.write(data.getBytes(UTF_8));
    }

    /** Prints lines to stderr. Names and programs' words in them cannot steer the terminal. */
    synchronized void say(String lines) {
        write((barShown ? CLEAR_LINE : "")
                + lines.lines().map(line -> Words.printable(line) + "\n").collect(Collectors.joining()));
        barShown = false;
    }

    @Override
    public void note(String line) {
        if (!sent("note", line)) {
            say("tarmill: " + line);
        }
    }

    /** Says why the command fails. */
    void fail(String line) {
        speakUp();
        if (!sent("error", line)) {
            say("tarmill: " + line);
        }
    }

    /** Says how a run has ended. */
    void summarise(String lines) {
        if (!sent("summary", lines)) {
            say(lines);
        }
    }

    private synchronized boolean sent(String kind, Object event) {
        if (forPackage) {
            write(Json.line(Map.of(kind, event)) + "\n");
        }
        return forPackage;
    }

    @Override
    public void detail(String line) {
        if (verbose) {
            note(line);
        }
    }

    @Override
    public synchronized void progress(Progress progress) {
        if (withheld != null) {
            return;
        }
        if (forPackage) {
            sent("progress", Map.of("counts", progress.counts(), "text", ProgressLine.plain(progress)));
        } else if (columns > 0) {
            err.print(CLEAR_LINE + ProgressLine.withBar(progress, columns));
            err.flush();
            barShown = true;
        } else if (elapsedMillis() >= nextPlain) {
            // Rarer as the run goes on, so that a day of it is a few hundred lines.
            nextPlain = elapsedMillis() + Math.min(Math.max(PLAIN_EVERY_MILLIS, elapsedMillis() / 20), 300_000);
            note(ProgressLine.plain(progress));
        }
    }
}
