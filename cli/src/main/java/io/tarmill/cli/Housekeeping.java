package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.pipeline.query.GarbageCollection;
import io.tarmill.pipeline.query.Listings;
import io.tarmill.pipeline.query.Verify;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Json;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Locale;

/** The commands that look after a whole workspace. */
record Housekeeping(Invocation call, Terminal terminal, WorkspaceQueries queries) {
    int jobs() throws IOException {
        List<Listings.ListedJob> jobs = new Listings(queries).jobs();
        int width = jobs.stream().mapToInt(job -> job.job().length()).max().orElse(0);
        String row = "%-" + Math.max(width, 3) + "s  %-10s  %10s  %10s  %10s  %9s\n";
        if (jobs.isEmpty()) {
            terminal.note(call.argument(0) + " has no job");
        } else if (!call.has(Flag.JSON)) {
            terminal.print(String.format(Locale.ROOT, row, "job", "state", "done", "failed", "pending", "size"));
        }
        for (Listings.ListedJob job : jobs) {
            terminal.print(
                    call.has(Flag.JSON)
                            ? Json.line(job) + "\n"
                            : String.format(
                                    Locale.ROOT,
                                    row,
                                    job.job(),
                                    job.state(),
                                    Words.number(job.done()),
                                    Words.number(job.failed()),
                                    Words.number(job.pending()),
                                    Words.size(job.size())));
        }
        return Exit.DONE;
    }

    int drop() throws IOException {
        Workspace workspace = queries.workspace();
        String name = queries.address().job();
        if (!call.has(Flag.JOB)) {
            throw TarmillException.usage(
                    "drop needs --job NAME. `" + queries.address().command("jobs") + "` lists them.");
        } else if (!workspace.jobNames().contains(name)) {
            throw WorkspaceQueries.noSuchJob(workspace, queries.address());
        }
        JobFolder folder = workspace.job(name);
        String job = "job " + name + " (" + Words.size(folder.size()) + ")";
        if (!call.has(Flag.YES) && folder.run().isEmpty()) {
            terminal.speakUp();
            terminal.note("delete " + job + " in " + call.argument(0) + ", with all its results? [y/N]");
            String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
            if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
                throw TarmillException.usage("nothing was deleted. Answer y, or give --yes.");
            }
        } else if (!call.has(Flag.YES)) {
            throw TarmillException.storage("a run holds job " + name + ". Wait for it, or end it with `"
                    + queries.address().command("stop") + "`.");
        }
        folder.drop(terminal::note);
        terminal.note("deleted " + job);
        return Exit.DONE;
    }

    int collect() throws IOException {
        boolean dry = call.has(Flag.DRY_RUN);
        GarbageCollection.Freed freed = new GarbageCollection(queries.workspace(), terminal).run(dry);
        terminal.note(
                freed.files() == 0
                        ? "there is nothing to free"
                        : (dry ? "would free about " : "freed ") + Words.size(freed.inputBytes()) + " of inputs and "
                                + Words.size(freed.resultBytes()) + " of results and programs");
        return Exit.DONE;
    }

    int verify() throws IOException {
        Verify.Findings findings = queries.verify();
        for (String line : findings.lines()) {
            terminal.print(Words.printable(line) + "\n");
        }
        terminal.out.flush();
        String whole = Words.count(findings.packs(), "pack") + " (" + Words.size(findings.bytes()) + ")";
        terminal.note(
                findings.damaged().isEmpty()
                        ? "nothing is damaged in " + whole
                        : Words.number(findings.damaged().size()) + " damaged, " + whole
                                + " whole. Run the job's `tarmill run`"
                                + " line again: it remakes the damaged parts.");
        if (findings.inPlace() > 0) {
            terminal.note(
                    findings.away().isEmpty()
                            ? "the files of " + Words.count(findings.inPlace(), "input") + " in place are as they were"
                            : Words.count(findings.away().size(), "file")
                                    + " of the source changed or away. The results stay"
                                    + " readable, and the job's `tarmill run` line takes the source as it is now.");
        }
        return findings.lines().isEmpty() ? Exit.DONE : Exit.STORAGE;
    }
}
