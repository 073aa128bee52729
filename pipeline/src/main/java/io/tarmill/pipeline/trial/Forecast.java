package io.tarmill.pipeline.trial;

import io.tarmill.aggregate.report.JobForecast;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** What a trial's sample says about the whole job. */
final class Forecast {

    private static final long SHORT_WAIT_MILLIS = 25;

    private final Job job;
    private final Trial.Start start;
    private final int slots;
    private final int slotsHere;
    private final List<Outcome> successes;

    Forecast(Job job, Trial.Start start, int slots, int slotsHere) {
        this.job = job;
        this.start = start;
        this.slots = slots;
        this.slotsHere = slotsHere;
        successes = job.ledger()
                .entries()
                .map(Ledger.Entry::outcome)
                .filter(Outcome::succeeded)
                .sorted(Comparator.comparingLong(Outcome::startMillis))
                .toList();
    }

    List<String> lines() throws IOException {
        if (successes.isEmpty()) {
            return List.of("none, since no file succeeded");
        }
        // A slot's first file also pays for starting the program and filling caches.
        int warmUp = Math.min(slots, slotsHere);
        List<Outcome> steady = successes.subList(successes.size() > 2 * warmUp ? warmUp : 0, successes.size());
        double millis = millisPerFile(steady);
        long peak = successes.stream().mapToLong(Outcome::peakBytes).max().orElse(-1);
        boolean known = start.share() > 0;
        int seen = job.counts().inputs();
        double scale = known ? 1 / start.share() : 100_000.0 / seen;
        long files = Math.round(seen * scale);
        long reading = Math.round(start.millis() * scale);
        long running = Math.round(files * millis / Math.min(slots, files));
        // On one machine the two stages share the cores; with more machines they overlap.
        long total = slots <= slotsHere ? reading + running : Math.max(reading, running);
        long inputs = Math.round(stored(Workspace.INPUTS) * scale);
        long results = Math.round(
                (double) stored(job.folder().results()) / job.ledger().entries().count() * files);
        return List.of(
                "files    " + (start.share() == 1 ? "" : known ? "about " : "unknown, so these figures are for ")
                        + Words.number(files),
                "a file   " + Words.duration(Math.round(millis))
                        + (peak < 0 ? "" : ", up to " + Words.size(peak) + " of memory"),
                "time     about " + Words.duration(total) + " on " + Words.count(slots, "slot")
                        + " (reading the source " + Words.duration(reading) + ", the program " + Words.duration(running)
                        + ")",
                "storage  about " + Words.size(inputs + results) + " (inputs " + Words.size(inputs) + ", results "
                        + Words.size(results) + ")",
                "The sample is not random: it is "
                        + (start.share() == 1 ? "evenly spaced" : "from the first " + Words.count(seen, "file"))
                        + ", and the others may differ. --slots N forecasts for N slots.");
    }

    /**
     * A trial is over before the JVM is warm, and its compilers hold up each file for some milliseconds. So a short
     * wait counts only as far as every file had it.
     */
    static double millisPerFile(List<Outcome> sample) {
        long least = sample.stream().mapToLong(Forecast::waited).min().orElse(0);
        return JobForecast.OWN_MILLIS
                + sample.stream()
                        .mapToLong(file ->
                                file.wallMillis() - (waited(file) < SHORT_WAIT_MILLIS ? waited(file) - least : 0))
                        .average()
                        .orElse(0);
    }

    private static long waited(Outcome file) {
        return Math.max(file.wallMillis() - Math.max(file.cpuMillis(), 0), 0);
    }

    private long stored(String folder) throws IOException {
        return job.folder().storage().list(folder).stream()
                .mapToLong(Storage.Item::size)
                .sum();
    }
}
