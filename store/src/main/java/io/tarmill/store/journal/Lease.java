package io.tarmill.store.journal;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.fs.Ticker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The right to write a catalog or a job. Each holder creates the file of the next epoch and rewrites it while it lives.
 * Clocks of different machines are never compared: a holder is dead when its file has not changed for {@link #EXPIRY}
 * on the observer's own clock.
 */
public final class Lease implements Closeable {
    public static final Duration EXPIRY = Duration.ofSeconds(30);
    private static final long BEAT_MILLIS = 1000;
    private static final Pattern FILE = Pattern.compile(".*/(\\d+)\\.json");

    private final Storage storage;
    private final String folder;
    private final long epoch;
    private final Ticker heartbeat;
    private volatile boolean ended;
    private volatile @Nullable Throwable heartFailure;
    private long beat;
    private volatile @Nullable Supplier<Activity> activity;
    private volatile boolean lost;
    private volatile boolean stopRequested;
    private volatile List<String> listed = List.of();

    /** What another process can ask of the holder, beside a stop. Each comes with a number. */
    public enum Request {
        /** To end the running files after so many milliseconds. */
        WITHIN,
        /** To end a unit. */
        CANCEL,
        /** To have the log of a unit written out for a while. */
        FOLLOW;

        private String prefix() {
            return name().toLowerCase(Locale.ROOT) + "-";
        }
    }

    /** The latest epoch of a lease, and its holder. */
    public record Seen(long epoch, LeaseHolder holder) {}

    private Lease(Storage storage, String folder, long epoch) {
        this.storage = storage;
        this.folder = folder;
        this.epoch = epoch;
        heartbeat = new Ticker("lease", BEAT_MILLIS, this::beat, failure -> heartFailure = failure);
    }

    /** Takes the lease, waiting out a dead holder. Empty if a live one has it. */
    public static Optional<Lease> acquire(Storage storage, String folder, Duration expiry, Consumer<String> notes)
            throws IOException {
        Optional<Seen> last = read(storage, folder);
        if (last.isPresent() && !waitOut(storage, folder, last.get(), expiry, notes)) {
            return Optional.empty();
        }
        long epoch = last.map(Seen::epoch).orElse(0L) + 1;
        byte[] claim = Json.pretty(LeaseHolder.thisProcess(0, false, null));
        try {
            storage.create(file(folder, epoch, "json"), claim);
        } catch (FileAlreadyExistsException e) {
            return Optional.empty();
        }
        if (!storage.createsAtomically()) {
            // Of two racing writers the last one's bytes stay, so give a rival time to land.
            Threads.sleep(2 * BEAT_MILLIS);
            if (!Arrays.equals(claim, storage.readAll(file(folder, epoch, "json")))) {
                return Optional.empty();
            }
        }
        for (Storage.Item item : storage.list(folder)) {
            if (item.path().compareTo(file(folder, epoch, "")) < 0) {
                storage.delete(item.path());
            }
        }
        return Optional.of(new Lease(storage, folder, epoch));
    }

    /** The latest epoch. A holder on another machine is first watched for a beat, unless that has been done. */
    public static Optional<Seen> look(Storage storage, String folder) throws IOException {
        Optional<Seen> seen = read(storage, folder);
        while (seen.isPresent() && seen.get().holder().needsWatching()) {
            Threads.sleep(BEAT_MILLIS / 10);
            seen = read(storage, folder);
        }
        return seen;
    }

    private static Optional<Seen> read(Storage storage, String folder) throws IOException {
        while (true) {
            long epoch = latest(storage.list(folder));
            if (epoch == 0) {
                return Optional.empty();
            }
            Optional<LeaseHolder> holder = Json.read(storage, file(folder, epoch, "json"), LeaseHolder.class);
            if (holder.isPresent()) {
                Heartbeats.note(storage.describe(folder), holder.get());
                return Optional.of(new Seen(epoch, holder.get()));
            }
        }
    }

    /** Asks the holder of one epoch to end its run. */
    public static void requestStop(Storage storage, String folder, long epoch) throws IOException {
        storage.replace(file(folder, epoch, "stop"), new byte[0]);
    }

    /** Leaves a request for the holder of one epoch, who sees it within a beat. */
    public static void request(Storage storage, String folder, long epoch, Request request, long value)
            throws IOException {
        storage.replace(file(folder, epoch, request.prefix() + value), new byte[0]);
    }

    private static boolean waitOut(Storage storage, String folder, Seen first, Duration expiry, Consumer<String> notes)
            throws IOException {
        long start = System.nanoTime();
        boolean told = false;
        Seen now = first;
        while (!now.holder().gone() && System.nanoTime() - start < expiry.toNanos()) {
            if (!told && System.nanoTime() - start > TimeUnit.MILLISECONDS.toNanos(3 * BEAT_MILLIS)) {
                notes.accept("the last run (process " + now.holder().pid() + " on "
                        + now.holder().host() + ") gives no sign of life; taking over after " + expiry.toSeconds()
                        + " s");
                told = true;
            }
            Threads.sleep(BEAT_MILLIS / 4);
            now = read(storage, folder).orElse(first);
            if (now.epoch() != first.epoch()
                    || (now.holder().beat() != first.holder().beat()
                            && !now.holder().released())) {
                return false;
            }
        }
        return true;
    }

    public long epoch() {
        return epoch;
    }

    /** Gives the source of what each heartbeat tells observers. */
    public void publish(Supplier<Activity> source) {
        activity = source;
        write(false);
    }

    public boolean stopRequested() {
        return stopRequested;
    }

    /** The numbers of the requests of one kind that have come. They are removed, but one may be given a second time. */
    public List<Long> takeRequests(Request request) throws IOException {
        String prefix = file(folder, epoch, request.prefix());
        List<Long> values = new ArrayList<>();
        for (String path : listed) {
            if (path.startsWith(prefix) && path.substring(prefix.length()).matches("\\d{1,18}")) {
                values.add(Long.parseLong(path.substring(prefix.length())));
                storage.delete(path);
            }
        }
        return values;
    }

    /** Asks the storage whether this is still the latest epoch, and throws if not. */
    public void confirm() throws IOException {
        List<Storage.Item> files = storage.list(folder);
        listed = files.stream().map(Storage.Item::path).toList();
        if (latest(files) > epoch || (latest(files) < epoch && isDeleted())) {
            lost = true;
        }
        if (listed.contains(file(folder, epoch, "stop"))) {
            stopRequested = true;
        }
        check();
    }

    /** As when its job was dropped. A listing may miss a file that is being replaced. */
    private synchronized boolean isDeleted() throws IOException {
        return storage.stat(file(folder, epoch, "json")).isEmpty();
    }

    /** Releases the lease and deletes its file, for a job that is no more. */
    public void erase() throws IOException {
        synchronized (this) {
            lost = true;
        }
        endHeartbeat();
        for (Storage.Item item : storage.walk(folder)) {
            if (item.path().compareTo(file(folder, epoch + 1, "")) < 0) {
                storage.delete(item.path());
            }
        }
    }

    /** Throws if the lease is known to be lost, or is no longer kept alive. It asks nobody, so it is cheap. */
    public void check() {
        Throwable failure = heartFailure;
        if (failure != null) {
            throw Threads.unchecked(failure);
        }
        if (lost) {
            throw takenOver();
        }
    }

    TarmillException takenOver() {
        lost = true;
        return TarmillException.storage("another run has taken over " + storage.describe(folder.replace("/lease", ""))
                + ", so this one has stopped. Nothing is lost; `tarmill status` shows the other run.");
    }

    /** Releases the lease. If that fails, as on a full disk, the next run waits it out instead. */
    @Override
    public void close() {
        endHeartbeat();
        write(true);
    }

    private void endHeartbeat() {
        ended = true;
        heartbeat.abandon();
    }

    private void beat() {
        try {
            confirm();
        } catch (IOException | RuntimeException e) {
            // Either the loss is now on record, or the next beat asks again.
        }
        write(false);
    }

    private synchronized void write(boolean released) {
        if (lost || (ended && !released)) {
            return;
        }
        try {
            Supplier<Activity> source = activity;
            LeaseHolder holder =
                    LeaseHolder.thisProcess(++beat, released, released || source == null ? null : source.get());
            storage.replace(file(folder, epoch, "json"), Json.pretty(holder));
        } catch (IOException e) {
            // A holder that cannot beat may be taken over, and is then fenced like any other.
        }
    }

    private static long latest(List<Storage.Item> files) {
        return files.stream()
                .map(item -> FILE.matcher(item.path()))
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)))
                .max()
                .orElse(0);
    }

    private static String file(String folder, long epoch, String suffix) {
        return String.format(Locale.ROOT, "%s/%06d.%s", folder, epoch, suffix);
    }
}
