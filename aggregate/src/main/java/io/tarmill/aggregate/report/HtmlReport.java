package io.tarmill.aggregate.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.store.catalog.Unit;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/** Writes {@code report.html}: one file without scripts. Every list in it is cut, so its size has a bound. */
final class HtmlReport {
    private static final int MOST_GROUPS = 40;
    private static final int MOST_MACHINES = 200;
    private static final int MOST_AGGREGATES = 24;
    private static final int MOST_EXAMPLES = 5;
    private static final int MOST_FACTS = 60;
    private static final int PREVIEW_BYTES = 2000;
    private static final int PREVIEW_LINES = 8;
    private static final int LONGEST_COMMAND = 1000;
    private static final double SLOW = 1.5;

    private final Html html = new Html();
    private final Job job;
    private final JobAddress address;
    private final JobStatus status;
    private final Summary summary;
    private final AttemptFigures figures;

    private HtmlReport(Job job, JobAddress address, JobStatus status, Summary summary) {
        this.job = job;
        this.address = address;
        this.status = status;
        this.summary = summary;
        figures = new AttemptFigures(job);
    }

    static String of(Job job, JobSpec spec, JobAddress address, JobStatus status, Summary summary) throws IOException {
        HtmlReport report = new HtmlReport(job, address, status, summary);
        report.head(spec);
        report.counts();
        report.sample();
        report.nextStep();
        report.charts();
        report.failures();
        report.machines();
        status.workersInWords().ifPresent(line -> report.html.add("<p>{}</p>\n", line));
        report.aggregates();
        report.slowest();
        report.noted();
        report.provenance(spec);
        report.html.add("</main></body></html>\n");
        return report.html.toString();
    }

    private void head(JobSpec spec) throws IOException {
        html.add("""
                <!DOCTYPE html>
                <html lang="en"><head><meta charset="utf-8">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <title>tarmill: {} ({})</title><style>
                """, status.job(), status.state());
        html.add(IOUtils.toString(requireNonNull(HtmlReport.class.getResource("report.css")), UTF_8));
        String state = status.state().equals("failed") ? "finished with failures" : status.state();
        html.add("</style></head><body><main>\n<header><h1><span>tarmill</span> job {}</h1>", status.job());
        html.add("<span class=\"badge {}\">{}</span></header>\n", status.state(), state);
        html.add(
                "<p class=\"quiet\"><code>{}</code> on <code>{}</code>, as of {}</p>\n",
                Html.brief(String.join(" ", spec.recipe().words())),
                Html.brief(job.folder().workspace().source()),
                summary.updated().replace('T', ' ').replace("Z", " UTC"));
    }

    private void counts() {
        html.add("<section class=\"card\"><dl class=\"counts\">");
        count("", status.ingestComplete() ? "files" : "files so far", Words.number(status.inputs()));
        count("done", "done", Words.number(status.done()));
        count(status.failed() > 0 ? "failed" : "", "failed", Words.number(status.failed()));
        count("", "pending", Words.number(status.pending()));
        if (status.secondsLeft() >= 0) {
            count("", "left", Words.duration(1000 * status.secondsLeft()));
        } else {
            count("", "running time", Words.duration(figures.timeline.length()));
        }
        html.add("</dl><div class=\"bar\">");
        share("done", status.done());
        share("failed", status.failed());
        share("pending", status.pending());
        html.add("</div></section>\n");
    }

    private void sample() {
        SampleStatus sample = summary.sample();
        if (sample != null) {
            html.add(
                    "<section class=\"card\"><p>The last run took a sample of {}. Its aggregates are in"
                            + " <code>sample/</code>.</p>",
                    sample.inWords(status.unit()));
            if (sample.forecast() != null) {
                html.add(
                        "<p>Forecast for all, with 95% intervals:</p><pre>{}</pre>",
                        String.join("\n", sample.forecast().lines()));
            }
            html.add("</section>\n");
        }
    }

    private void count(String kind, String label, String value) {
        html.add("<div><dt>{}</dt><dd class=\"{}\">{}</dd></div>", label, kind, value);
    }

    private void share(String kind, int files) {
        if (files > 0) {
            html.add("<i class=\"{}\" style=\"flex-grow:{}\"></i>", kind, files);
        }
    }

    private void nextStep() {
        if (!status.ingestError().isEmpty()) {
            advise("The source was not read to its end: " + Html.brief(status.ingestError()), "");
        }
        if (!summary.aggregateError().isEmpty()) {
            advise(
                    "The aggregates are out of date: " + Html.brief(summary.aggregateError()),
                    address.command("aggregate"));
        }
        status.doubts().forEach(doubt -> advise(Words.printable(doubt), ""));

        if (status.state().equals("running")) {
            advise(
                    "The run was going on when this page was written, and the aggregates lag behind it."
                            + " To see it as it is now:",
                    address.command("status", "--watch"));
        } else if (!status.ingestComplete()) {
            advise("Not all of the source has been read. Type the same tarmill run line again to go on.", "");
        } else if (status.pending() > 0) {
            advise(
                    "To go on with the " + Words.count(status.pending(), "pending file") + ":",
                    address.command("process"));
        }
    }

    private void advise(String text, String command) {
        html.add("<section class=\"card advice\"><p>{}</p>", text);
        command(command);
        html.add("</section>\n");
    }

    /** A command that was cut or escaped would do something else, so such a one is left out. */
    private void command(String line) {
        if (!line.isEmpty()
                && line.length() <= LONGEST_COMMAND
                && Words.printable(line).equals(line)) {
            html.add("<pre class=\"command\">{}</pre>", line);
        }
    }

    private void charts() {
        html.add("<div class=\"pair\">");
        if (figures.timeline.length() > 0) {
            Charts.progress(html, figures.timeline, status.inputs());
            Charts.slots(html, figures.timeline);
        }
        if (figures.time.count() > 0) {
            Charts.spread(html, "Time a file", figures.time, Words::duration);
        }
        if (figures.memory.count() > 0) {
            Charts.spread(html, "Memory a file", figures.memory, Words::size);
        }
        html.add("</div>\n");
    }

    private void failures() {
        List<FailureGroup> groups = status.failures();
        if (groups.isEmpty()) {
            return;
        }
        html.add(
                "<h2>Failures <span>{}; <a href=\"failed.csv\">failed.csv</a> lists every file</span></h2>\n",
                Words.count(groups.size(), "problem"));
        for (FailureGroup group : groups.stream().limit(MOST_GROUPS).toList()) {
            html.add(
                    "<section class=\"card problem\"><h3>{} "
                            + "<span class=\"badge failed\">{}</span> <code>{}</code></h3>",
                    Words.count(group.files(), "file"),
                    group.cause(),
                    Html.brief(group.message()));
            html.add("<p class=\"quiet\">For example <code>{}</code>", Html.brief(group.example()));
            if (!group.exampleDetail().isEmpty()) {
                html.add(": <code>{}</code>", Html.brief(group.exampleDetail()));
            }
            html.add("</p>");
            group.aggregate().forEach(this::command);
            if (!group.retry().isEmpty()) {
                command(address.logs(group.example()));
                command(group.retry());
            }
            html.add("</section>\n");
        }
        more(groups.size() - MOST_GROUPS, "smaller problem");
    }

    private void machines() {
        if (figures.machines.isEmpty()) {
            return;
        }
        long usual = figures.usualMillis();
        List<Map.Entry<String, AttemptFigures.Machine>> machines = new ArrayList<>(figures.machines.entrySet());
        machines.sort(Comparator.comparing(machine -> AttemptFigures.slowness(machine.getValue(), usual) < SLOW));
        long longest = machines.stream()
                .mapToLong(machine -> machine.getValue().time.quantile(0.5))
                .max()
                .orElse(0);
        html.add("<h2>Machines <span>by their attempts</span></h2>");
        table("machine", "succeeded", "failed", "median", "busy");
        for (Map.Entry<String, AttemptFigures.Machine> named :
                machines.stream().limit(MOST_MACHINES).toList()) {
            AttemptFigures.Machine machine = named.getValue();
            double slowness = AttemptFigures.slowness(machine, usual);
            html.add("<tr class=\"{}\"><td>{}", slowness >= SLOW ? "slow" : "", Html.brief(named.getKey()));
            if (slowness >= SLOW) {
                html.add(" <span class=\"badge slow\">{}× as slow</span>", slowness);
            }
            long median = machine.time.quantile(0.5);
            html.add("</td><td>{}</td><td>{}</td>", Words.number(machine.time.count()), Words.number(machine.failures));
            html.add(
                    "<td>{}<span class=\"meter\"><i style=\"width:{}%\"></i></span></td><td>{}</td></tr>\n",
                    machine.time.count() == 0 ? "–" : Words.duration(median),
                    100.0 * median / Math.max(longest, 1),
                    Words.duration(machine.busyMillis));
        }
        html.add("</tbody></table></div>\n");
        more(machines.size() - MOST_MACHINES, "machine");
    }

    private void aggregates() throws IOException {
        if (summary.aggregates().isEmpty()) {
            return;
        }
        html.add("<h2>Aggregates <span>of {}</span></h2><div class=\"pair\">", Words.count(summary.covered(), "file"));
        for (Map.Entry<String, Summary.Aggregate> named :
                summary.aggregates().entrySet().stream().limit(MOST_AGGREGATES).toList()) {
            Summary.Aggregate aggregate = named.getValue();
            String link =
                    URLEncoder.encode(named.getKey(), UTF_8).replace("+", "%20").replace("%2F", "/");
            html.add(
                    "<section class=\"card\"><h3><a href=\"aggregate/{}\">{}</a> <span>{}, {}</span></h3>",
                    link,
                    Html.brief(named.getKey()),
                    Html.brief(aggregate.reducer()),
                    Words.size(aggregate.size()));
            html.add("<pre class=\"preview\">\n{}</pre></section>\n", preview(named.getKey(), aggregate.size()));
        }
        html.add("</div>");
        more(summary.aggregates().size() - MOST_AGGREGATES, "aggregate");
    }

    private String preview(String name, long size) throws IOException {
        String text;
        try (InputStream in = job.folder().storage().read(job.folder().path("aggregate/" + name), 0, PREVIEW_BYTES)) {
            text = new String(in.readAllBytes(), UTF_8);
        } catch (NoSuchFileException e) {
            return "(missing)";
        }
        if (text.isEmpty() || text.contains("\0")) {
            return text.isEmpty() ? "(empty)" : "(not text)";
        }
        return text.lines()
                        .limit(PREVIEW_LINES)
                        .map(line -> Arrays.stream(line.split("\t", -1))
                                .map(Words::printable)
                                .collect(Collectors.joining("\t")))
                        .collect(Collectors.joining("\n"))
                + (size > PREVIEW_BYTES || text.lines().count() > PREVIEW_LINES ? "\n…" : "");
    }

    private void slowest() {
        List<Ledger.Entry> entries = figures.slowest();
        if (entries.isEmpty()) {
            return;
        }
        html.add("<h2>Slowest files</h2>");
        table("file", "time", "memory", "machine", "size");
        for (Ledger.Entry entry : entries) {
            Outcome outcome = entry.outcome();
            Unit input = job.units().get(entry.unit());
            html.add("<tr><td><code>{}</code>", Html.brief(input.name()));
            if (outcome.cause() != null) {
                html.add(
                        " <span class=\"badge failed\">{}</span>",
                        outcome.cause().label());
            }
            html.add(
                    "</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                    Words.duration(outcome.wallMillis()),
                    outcome.peakBytes() < 0 ? "–" : Words.size(outcome.peakBytes()),
                    Html.brief(entry.origin().machine()),
                    Words.size(input.size()));
        }
        html.add("</tbody></table></div>\n");
    }

    private void noted() {
        if (status.noted().isEmpty()) {
            return;
        }
        html.add("<h2>Skipped or changed while reading the source</h2><section class=\"card\">");
        status.noted()
                .forEach((what, noted) -> html.add(
                        "<h3>{} <span>{}</span></h3><p class=\"quiet\"><code>{}</code></p>",
                        Words.number(noted.count()),
                        Html.brief(what),
                        noted.examples().stream()
                                .limit(MOST_EXAMPLES)
                                .map(Html::brief)
                                .collect(Collectors.joining(", "))));
        html.add("</section>\n");
    }

    private void provenance(JobSpec spec) throws IOException {
        List<Map<String, Object>> versions = ProgramFacts.ofJob(job, spec);
        html.add("<h2>What made this</h2>\n");
        for (Map<String, Object> facts : versions.subList(0, Math.min(versions.size(), MOST_EXAMPLES))) {
            List<String> lines =
                    ProgramFacts.asText(facts).lines().map(Html::brief).toList();
            html.add(
                    "<div class=\"card wide\"><pre>{}</pre></div>\n",
                    String.join("\n", lines.subList(0, Math.min(lines.size(), MOST_FACTS))));
            more(lines.size() - MOST_FACTS, "line");
        }
        more(versions.size() - MOST_EXAMPLES, "version");
        advise("All of it, with the sources and the jobs before this one:", address.command("provenance"));
    }

    private void table(String... columns) {
        html.add("<div class=\"card wide\"><table><thead><tr>");
        Arrays.stream(columns).forEach(column -> html.add("<th>{}</th>", column));
        html.add("</tr></thead><tbody>\n");
    }

    private void more(int leftOut, String what) {
        if (leftOut > 0) {
            html.add("<p class=\"quiet\">Not shown: {}.</p>\n", Words.count(leftOut, what));
        }
    }
}
