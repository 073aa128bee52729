package io.tarmill.cli;

import io.tarmill.aggregate.report.FailureGroup;
import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.aggregate.report.SampleStatus;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.run.RunResult;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.journal.Activity;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A job's status, and the end of a run, for a person to read. */
final class StatusText {
    private static final int GROUPS_SHOWN = 8;

    private final JobStatus status;
    private final JobAddress address;
    private final StringBuilder text = new StringBuilder();

    private StatusText(JobStatus status, JobAddress address) {
        this.status = status;
        this.address = address;
    }

    static String of(JobStatus status, JobAddress address) {
        StatusText page = new StatusText(status, address);
        page.line("Job " + status.job() + ": " + status.state() + ". " + page.counts() + ".");
        if (status.sample() != null) {
            page.line("Its last run took a sample of " + page.sampleCounts(status.sample()) + ".");
        }
        if (status.state().equals("running")) {
            page.activity();
        }
        status.workersInWords().ifPresent(page::line);
        if (!status.ingestComplete()) {
            page.line(
                    status.ingestError().isEmpty()
                            ? "The source has not been read to its end."
                            : "Reading the source failed: "
                                    + status.ingestError().replace('\n', ' '));
        }
        page.noted();
        if (!status.versions().isEmpty()) {
            page.line("Done by program version: "
                    + status.versions().entrySet().stream()
                            .map(version -> version.getKey() + " (" + Words.number(version.getValue()) + ")")
                            .collect(Collectors.joining(", ")));
        }
        status.doubts().forEach(page::line);
        page.failures();
        return page.text.toString();
    }

    /** What a run says last: what came of it, and what to type next. */
    static String closing(RunResult result, JobAddress address, long millis, boolean redo) {
        JobStatus status = result.status();
        StatusText page = new StatusText(status, address);
        SampleStatus sample = result.onlyIngested() ? null : status.sample();
        String counts = result.onlyIngested()
                ? Words.count(status.inputs(), "input") + " stored"
                : sample == null ? page.counts() : "a sample of " + page.sampleCounts(sample);
        page.line("tarmill: " + (result.halted().isEmpty() ? "" : "halted: " + result.halted() + ". ") + counts
                + ", after " + Words.duration(millis) + ".");
        if (result.stages().contains(Stage.INGEST) || status.unit().equals("group")) {
            page.noted();
        }
        status.doubts().forEach(page::line);
        page.failures();
        page.line("");
        if (sample != null && sample.forecast() != null) {
            page.line("Forecast for all " + Words.count(sample.of(), status.unit()) + ", with 95% intervals:");
            sample.forecast().lines().forEach(line -> page.line("  " + line));
            page.line("");
        }
        result.aggregates()
                .forEach(aggregate -> page.line((sample == null ? "Aggregate: " : "Sample:    ") + aggregate));
        if (!result.reports().isEmpty()) {
            page.line("Report:    " + result.reports() + "report.html, beside summary.json and failed.csv");
        }
        if (result.sourceFailure() == null) {
            page.line("Next:      " + page.next(result, redo));
        }
        return page.text.toString();
    }

    private String next(RunResult result, boolean redo) {
        boolean readsSource = result.stages().contains(Stage.INGEST);
        boolean mendable =
                status.failures().stream().anyMatch(group -> !group.retry().isEmpty());
        String again = "the same command again" + (redo ? ", without --redo," : "") + " goes on from here";
        int pending = status.ofRun().pending();
        if (pending == 0
                && mendable
                && status.failures().stream()
                        .noneMatch(group -> group.aggregate().isEmpty())) {
            return "one of the `tarmill aggregate` lines above, and the same --reduce on the run's own line";
        } else if (!result.onlyIngested()
                && mendable
                && (pending == 0 || status.ofRun().done() == 0)) {
            return "fix the cause, then `" + address.command("retry") + "`"
                    + (status.ingestComplete() ? "" : ", and `tarmill run` for the rest of the source");
        } else if (!status.ingestComplete()) {
            return readsSource ? again : "`tarmill run` with the source, which has not been read to its end";
        } else if (!status.upstream().isEmpty()) {
            return "finish the job that gives the inputs, then `tarmill run` with --from again";
        } else if (!result.changedInUse().isEmpty()) {
            return "the same command again";
        } else if (result.onlyIngested()) {
            return address.command("process") + " -- PROGRAM...";
        } else if (pending > 0) {
            return result.stages().contains(Stage.PROCESS) && !result.stages().contains(Stage.RETRY)
                    ? again
                    : address.command("process");
        }
        if (status.sample() != null && !result.reports().isEmpty()) {
            return "the `tarmill run` line without " + (status.sample().size().isEmpty() ? "--only" : "--sample")
                    + (redo ? " and --redo" : "") + " runs the rest";
        }
        return result.reports().isEmpty() ? address.command("aggregate") : address.command("export", "DIR");
    }

    private String counts() {
        return Words.count(status.inputs(), status.unit().equals("file") ? "input" : status.unit())
                + states(new FileCounts(status.done(), status.failed(), status.pending()));
    }

    private String sampleCounts(SampleStatus sample) {
        return sample.inWords(status.unit()) + states(status.ofRun());
    }

    private static String states(FileCounts counts) {
        return ": " + Words.number(counts.done()) + " done, " + Words.number(counts.failed()) + " failed"
                + (counts.pending() > 0 ? ", " + Words.number(counts.pending()) + " pending" : "");
    }

    private void activity() {
        line(Words.count(status.slots(), "slot") + ", " + ProgressLine.rate(status.filesPerSecond())
                + (status.secondsLeft() < 0 ? "" : ", " + ProgressLine.timeLeft(status.secondsLeft()))
                + (status.pool() == null ? "" : "; the pool is at " + status.pool()) + ".");
        if (status.straggler() != null) {
            line("Far longer than the rest: " + ProgressLine.straggler(status.straggler()) + ". See `"
                    + address.command("ps") + "`.");
        }
        if (!status.waitingFor().isEmpty()) {
            line("Waiting for " + status.waitingFor().replaceFirst("\\.?$", "."));
        }
        int width = status.machines().stream()
                .mapToInt(machine -> machine.name().length())
                .max()
                .orElse(0);
        String row = "  %-" + Math.max(width, 7) + "s  %5s  %4s  %10s  %s";
        if (!status.machines().isEmpty()) {
            line(String.format(Locale.ROOT, row, "machine", "slots", "busy", "files", "rate"));
        }
        for (Activity.Machine machine : status.machines()) {
            String rate = machine.setAside().isEmpty()
                    ? ProgressLine.rate(machine.filesPerSecond())
                    : "set aside: " + machine.setAside();
            line(String.format(
                    Locale.ROOT,
                    row,
                    machine.name(),
                    machine.slots(),
                    machine.busy(),
                    Words.number(machine.files()),
                    rate));
        }
    }

    private void noted() {
        status.noted()
                .forEach((what, noted) -> line("  " + what + ": " + Words.number(noted.count())
                        + noted.examples().stream()
                                .findFirst()
                                .map(example -> " (such as " + example + ")")
                                .orElse("")));
    }

    private void failures() {
        List<FailureGroup> groups = status.failures();
        for (FailureGroup group : groups.subList(0, Math.min(groups.size(), GROUPS_SHOWN))) {
            line("");
            line(Words.count(group.files(), status.unit()) + " failed (" + group.cause() + "): "
                    + (group.files() == 1 && !group.exampleDetail().isEmpty()
                            ? group.exampleDetail()
                            : group.message()));
            line("  see one:  " + address.logs(Words.printable(group.example())));
            for (int at = 0; at < group.aggregate().size(); at++) {
                line((at == 0 ? "  settle:   " : "  or:       ")
                        + group.aggregate().get(at));
            }
            if (!group.retry().isEmpty()) {
                line("  again:    " + group.retry());
            }
        }
        if (groups.size() > GROUPS_SHOWN) {
            line("");
            line("And " + Words.count((long) groups.size() - GROUPS_SHOWN, "smaller group") + ": see `"
                    + address.command("ls", "--state", "failed", "--json") + "`.");
        }
    }

    private void line(String line) {
        text.append(Words.printable(line)).append('\n');
    }
}
