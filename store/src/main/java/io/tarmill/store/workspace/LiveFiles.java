package io.tarmill.store.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * What a live run tells other processes of the running attempts. Nothing depends on it, and the next run deletes it.
 */
public record LiveFiles(Storage storage, String folder) {
    /**
     * One line of {@code ps}; its JSON has these fields.
     *
     * @param attempt which of the file's counted attempts this is, from 1
     * @param memory in bytes, or -1
     * @param files how many the call has; {@code name} is the first
     */
    public record Running(
            String name, String machine, long seconds, int attempt, long memory, String lastLine, int files) {}

    /** The running attempts, longest first. */
    public record Listing(long epoch, List<Running> attempts) {}

    /**
     * The end of what an attempt has printed.
     *
     * @param attempt tells it from the file's other attempts
     * @param streams stdout, then stderr
     * @param ending how it ended; empty while it runs
     */
    public record Printed(long attempt, List<Tail> streams, String ending) {}

    /** The last bytes of a stream, and its whole length. */
    @SuppressWarnings("ArrayRecordComponent") // Tails are never compared.
    public record Tail(long length, byte[] bytes) {}

    public static LiveFiles of(JobFolder job) {
        return new LiveFiles(job.storage(), job.path("live"));
    }

    /** Those of the run that has this epoch. */
    public List<Running> running(long epoch) throws IOException {
        return Json.read(storage, listing(), Listing.class)
                .filter(found -> found.epoch() == epoch)
                .map(Listing::attempts)
                .orElse(List.of());
    }

    public void publish(Listing listing) throws IOException {
        if (listing.attempts().isEmpty()) {
            storage.delete(listing());
        } else {
            storage.replace(listing(), Json.line(listing).getBytes(UTF_8));
        }
    }

    public Optional<Printed> printed(int unit) throws IOException {
        return Json.read(storage, log(unit), Printed.class);
    }

    public void publish(int unit, Printed printed) throws IOException {
        storage.replace(log(unit), Json.line(printed).getBytes(UTF_8));
    }

    public void clear() throws IOException {
        for (Storage.Item item : storage.walk(folder)) {
            storage.delete(item.path());
        }
    }

    private String listing() {
        return folder + "/attempts.json";
    }

    private String log(int unit) {
        return folder + "/" + unit + ".json";
    }
}
