package io.tarmill.cli;

import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.pipeline.query.Export;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.Map;

/** {@code export}, to a folder or to stdout. */
record ExportAction(Invocation call, Terminal terminal, WorkspaceQueries queries) {
    int perform() throws IOException {
        String folder = call.argument(1);
        if (new ExportRequest(queries).isForOneStream() && !(folder.equals("-") && call.has(Flag.ONE_OUTPUT))) {
            throw TarmillException.usage("--json, --parquet and --with-types print one output, as in: "
                    + queries.address().command("export", "-", "--output", "result", "--json"));
        } else if (folder.equals("-")) {
            toStdout();
        } else {
            toFolder(folder);
        }
        if (queries.sample().isPresent()) {
            JobStatus status = queries.status();
            terminal.note("this is only the sample of the job's last run: "
                    + requireNonNull(status.sample()).inWords(status.unit()));
        }
        if (!call.has(Flag.INPUTS)) {
            queries.gaps().ifPresent(gaps -> terminal.note("warning: " + gaps));
        }
        return Exit.DONE;
    }

    private void toFolder(String given) throws IOException {
        String folder = given;
        if (call.has(Flag.SHIPPED)) {
            folder = new ExportRequest(queries).exportShipped(given);
            terminal.print(folder + "\n");
        }
        tell(new ExportRequest(queries).export(folder), folder);
    }

    private void toStdout() throws IOException {
        if (call.has(Flag.SHIPPED) || call.has(Flag.SHARDS)) {
            throw TarmillException.usage(
                    (call.has(Flag.SHARDS) ? "--shards" : "--shipped") + " needs a folder, and not stdout.");
        } else if (!call.has(Flag.JSON) && Terminal.stdoutIsTerminal()) {
            throw TarmillException.usage((call.has(Flag.PARQUET) || call.has(Flag.WITH_TYPES) ? "that" : "a tar")
                    + " is not for a terminal. Add a pipe, or > FILE.");
        } else if (new ExportRequest(queries).isForOneStream()) {
            new ExportRequest(queries).exportOneStream(terminal.out);
        } else {
            tell(new ExportRequest(queries).export().asTar(terminal.out, Storage.at(".", Map.of())), "stdout");
        }
    }

    private void tell(Export.Written written, String where) {
        terminal.note("wrote " + Words.count(written.files(), "file") + " (" + Words.size(written.bytes()) + ") to "
                + where + (written.leftOut() == 0 ? "" : "; left out " + Words.count(written.leftOut(), "bad input")));
        written.notes().forEach(terminal::note);
    }
}
