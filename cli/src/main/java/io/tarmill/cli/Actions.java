package io.tarmill.cli;

import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.aggregate.report.ProgramFacts;
import io.tarmill.pipeline.pool.PoolWorker;
import io.tarmill.pipeline.pool.SignalHandlers;
import io.tarmill.pipeline.query.Listings;
import io.tarmill.pipeline.query.Provenance;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.run.Run;
import io.tarmill.pipeline.run.RunResult;
import io.tarmill.pipeline.trial.Debug;
import io.tarmill.pipeline.trial.Trial;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries out one parsed command, and gives its exit code. */
record Actions(Invocation call, Terminal terminal) {
    private static final long WATCH_MILLIS = 2000;
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    int perform() throws IOException {
        return switch (call.command()) {
            case RUN -> run(Stage.INGEST, Stage.PROCESS, Stage.AGGREGATE);
            case INGEST -> run(Stage.INGEST);
            case PROCESS -> run(Stage.PROCESS);
            case AGGREGATE -> run(Stage.AGGREGATE);
            case RETRY -> run(Stage.RETRY, Stage.PROCESS, Stage.AGGREGATE);
            case TRY -> trial();
            case WORKER -> worker();
            case DECOMPRESS -> Decompress.run(call, terminal);
            case STATUS -> status(queries());
            case PS -> ps(queries());
            case CANCEL -> cancel(queries());
            case LS -> list(queries());
            case CAT -> cat(queries());
            case LOGS -> logs(queries());
            case PROVENANCE -> provenance(new Provenance(queries()));
            case DEBUG -> debug();
            case EXPORT -> new ExportAction(call, terminal, queries()).perform();
            case VERIFY -> housekeeping().verify();
            case JOBS -> housekeeping().jobs();
            case DROP -> housekeeping().drop();
            case GC -> housekeeping().collect();
            case STOP -> stop(queries());
        };
    }

    private WorkspaceQueries queries() throws IOException {
        return new WorkspaceQueries(call.argument(0), call.request());
    }

    private Housekeeping housekeeping() throws IOException {
        return new Housekeeping(call, terminal, queries());
    }

    private int run(Stage... stages) throws IOException {
        boolean ingests = List.of(stages).contains(Stage.INGEST);
        String work = call.argument(ingests ? 1 : 0);
        Run run = new Run(List.of(stages), ingests ? call.argument(0) : "", work, call.request(), terminal);
        Signals signals = new Signals(
                () -> {
                    run.interrupt();
                    terminal.note("storing what is finished; Ctrl-C again leaves at once");
                },
                run::hurry);
        RunResult result;
        try {
            result = run.execute();
        } catch (InterruptedIOException e) {
            terminal.note(String.valueOf(e.getMessage()));
            return signals.exitCodeOr(Exit.STORAGE);
        }
        JobAddress address = new JobAddress(work, call.request().job());
        terminal.summarise(StatusText.closing(result, address, terminal.elapsedMillis(), call.has(Flag.REDO)));
        if (result.sourceFailure() != null) {
            terminal.fail(String.valueOf(result.sourceFailure().getMessage()));
        }
        if (call.has(Flag.JSON)) {
            terminal.print(Json.line(result.status()) + "\n");
        }
        boolean refused = result.sourceFailure() != null
                && result.sourceFailure().isUsage()
                && result.status().inputs() == 0;
        return signals.exitCodeOr(refused ? Exit.USAGE : Exit.of(result.completion()));
    }

    private int trial() throws IOException {
        Trial trial = new Trial(call.argument(0), call.request(), terminal);
        Signals signals = new Signals(trial::interrupt, () -> {});
        Trial.Findings findings = trial.execute();
        terminal.print(findings.report());
        return signals.exitCodeOr(findings.failed() > 0 ? Exit.SOME_FAILED : Exit.DONE);
    }

    private int debug() throws IOException {
        // Ctrl-C is for the debugger or the shell, which share this terminal.
        SignalHandlers.handle("INT", number -> {});
        return new Debug(call.argument(0), call.request(), terminal).run(call.argument(1))
                ? Exit.DONE
                : Exit.SOME_FAILED;
    }

    private int worker() throws IOException {
        PoolWorker worker = new PoolWorker(call.argument(0), call.request(), terminal);
        Signals signals = new Signals(
                () -> {
                    worker.leave();
                    terminal.note("handing the work back");
                },
                worker::hurry);
        worker.serve();
        return signals.exitCodeOr(Exit.DONE);
    }

    private int status(WorkspaceQueries queries) throws IOException {
        boolean json = call.has(Flag.JSON);
        while (true) {
            JobStatus status = queries.status();
            if (call.has(Flag.WATCH) && !json) {
                terminal.print(Terminal.stdoutIsTerminal() ? CLEAR_SCREEN : "\n");
            }
            terminal.print(json ? Json.line(status) + "\n" : StatusText.of(status, queries.address()));
            if (!call.has(Flag.WATCH) || !status.state().equals("running")) {
                return call.has(Flag.WATCH) || call.has(Flag.CHECK) ? Exit.of(queries.completion(status)) : Exit.DONE;
            }
            terminal.out.flush();
            Threads.sleep(WATCH_MILLIS);
        }
    }

    private int list(WorkspaceQueries queries) throws IOException {
        boolean json = call.has(Flag.JSON);
        boolean exact = call.has(Flag.NULL);
        Iterator<Listings.Listed> files = new Listings(queries).list().iterator();
        while (files.hasNext()) {
            Listings.Listed file = files.next();
            String text = json ? Json.line(file) : file.name();
            if (!exact && !json) {
                text = Terminal.stdoutIsTerminal() ? Words.printable(text) : text.replace("\n", "\\n");
            }
            terminal.print(text + (exact ? "\0" : "\n"));
        }
        return Exit.DONE;
    }

    private int cat(WorkspaceQueries queries) throws IOException {
        new UnitQueries(queries)
                .copy(call.argument(1), call.arguments().size() > 2 ? call.argument(2) : null, terminal.out);
        return Exit.DONE;
    }

    private int logs(WorkspaceQueries queries) throws IOException {
        if (call.has(Flag.FOLLOW)) {
            new UnitQueries(queries).follow(call.argument(1), terminal.out);
        } else {
            new UnitQueries(queries).logs(call.argument(1), terminal.out);
        }
        return Exit.DONE;
    }

    private int provenance(Provenance provenance) throws IOException {
        Map<String, Object> facts =
                call.arguments().size() > 1 ? provenance.ofUnit(call.argument(1)) : provenance.ofJob();
        terminal.print(call.has(Flag.JSON) ? Json.line(facts) + "\n" : ProgramFacts.asText(facts));
        return Exit.DONE;
    }

    private int ps(WorkspaceQueries queries) throws IOException {
        Optional<List<LiveFiles.Running>> attempts = queries.live().running();
        if (attempts.isEmpty()) {
            terminal.note("nothing is running in " + call.argument(0));
        } else if (call.has(Flag.JSON)) {
            for (LiveFiles.Running attempt : attempts.get()) {
                terminal.print(Json.line(attempt) + "\n");
            }
        } else {
            terminal.print(AttemptTable.of(attempts.get()));
        }
        return Exit.DONE;
    }

    private int cancel(WorkspaceQueries queries) throws IOException {
        new UnitQueries(queries)
                .cancel(call.arguments().subList(1, call.arguments().size()), terminal);
        return Exit.DONE;
    }

    private int stop(WorkspaceQueries queries) throws IOException {
        terminal.note(
                queries.live().stop(call.request().millis(Flag.WITHIN), terminal)
                        ? "the run has ended"
                        : "nothing is running in " + call.argument(0));
        return Exit.DONE;
    }
}
