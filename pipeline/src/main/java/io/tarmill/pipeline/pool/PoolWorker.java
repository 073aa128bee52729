package io.tarmill.pipeline.pool;

import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.PoolAddress;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.WorkerRequest;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.journal.LeaseHolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lends this machine to whichever run holds a job, now or later. */
public final class PoolWorker {
    /** What a worker says when it has reached the run, with its cores. */
    public static final Pattern JOINED = Pattern.compile("lending ([\\d,]+) cores? to the run at ");

    private static final long POLL_MILLIS = 500;
    private static final long UNREACHABLE_MILLIS = 20_000;

    private final String work;
    private final Request request;
    private final Observer observer;
    private volatile boolean leaving;
    private volatile @Nullable WorkerProcess process;
    private long epoch;
    private long lastBusy;
    private long lastReached;
    private String said = "";

    public PoolWorker(String work, Request request, Observer observer) {
        this.work = work;
        this.request = request;
        this.observer = observer;
    }

    /** Blocks until {@link #leave}, or until the machine has been idle for {@code --idle-exit}. */
    public void serve() throws IOException {
        Installation.requireHome("a worker");
        WorkerRequest lent = WorkerRequest.of(request);
        Optional<Lifeline> lifeline = Lifeline.ofThisProcess(this::leave);
        Supplier<String> secret = () ->
                lifeline.map(Lifeline::secret).orElseGet(() -> PoolSecret.read(PoolSecret.file(lent.secretFile())));
        Request reaching = request;
        for (String pair : lifeline.map(Lifeline::conf).orElse(List.of())) {
            reaching = reaching.with(Flag.CONF, pair);
        }
        String job = request.job();
        Storage storage = reaching.storage(work);
        lastBusy = System.currentTimeMillis();
        try {
            while (!leaving) {
                try {
                    follow(storage, job, lent, secret);
                } catch (IOException e) {
                    say(e.getMessage() + "; trying again");
                }
                lastBusy = Math.max(lastBusy, process == null ? 0 : process.lastBusy());
                if (System.currentTimeMillis() - lastBusy > lent.idleExitMillis()) {
                    say("no file for " + Words.duration(lent.idleExitMillis()) + "; leaving");
                    return;
                }
                Threads.sleep(POLL_MILLIS);
            }
        } finally {
            dismiss();
        }
    }

    /** Makes {@link #serve} hand back its work and return. Any thread may call it. */
    public void leave() {
        leaving = true;
    }

    /** The same, with no grace for the running files. */
    public void hurry() {
        leave();
        Optional.ofNullable(process).ifPresent(WorkerProcess::hurry);
    }

    private void follow(Storage storage, String job, WorkerRequest lent, Supplier<String> secret) throws IOException {
        Optional<Workspace> workspace = Workspace.find(storage);
        Lease.Seen run =
                workspace.isEmpty() ? null : workspace.get().job(job).lastRun().orElse(null);
        Activity activity = run == null ? null : run.holder().activity();
        String pool = activity == null ? null : activity.pool();
        if (run == null || pool == null) {
            dismiss();
            if (run != null && activity != null && run.holder().seemsAlive()) {
                throw withoutPool(new JobAddress(work, job), run.holder());
            }
            say("waiting for a run in " + work);
            return;
        }
        if (process == null || run.epoch() != epoch) {
            dismiss();
            epoch = run.epoch();
            lastReached = System.currentTimeMillis();
            process = new WorkerProcess(PoolAddress.parse(pool).orElseThrow(), lent, storage, secret);
        }
        // The holder's clock is not asked here: whether its master answers is the better test.
        if (process.keepRunning()) {
            lastReached = System.currentTimeMillis();
            say("lending " + Words.count(lent.cores(), "core") + " to the run at " + pool);
        } else if (!run.holder().seemsAlive()) {
            say("waiting for a run in " + work);
        } else if (System.currentTimeMillis() - lastReached > UNREACHABLE_MILLIS) {
            say("the run at " + pool + " does not answer. It opens its pool once it has files to run; if it has, check"
                    + " the firewall, or restart it with --pool HOST:PORT on an address that this machine can reach");
        }
    }

    private void dismiss() throws IOException {
        if (process != null) {
            lastBusy = Math.max(lastBusy, process.lastBusy());
            process.close();
            process = null;
        }
    }

    private void say(String line) {
        if (!line.equals(said)) {
            said = line;
            observer.note(line);
        }
    }

    private static TarmillException withoutPool(JobAddress address, LeaseHolder holder) {
        return TarmillException.usage("the run on " + holder.host() + " has no pool. Nothing is lost by restarting it"
                + " with one. There, type:\n  " + address.command("stop") + "\n  its own `tarmill run` line again, with"
                + " --pool auto before the --\n    (or, if the archive has been read: "
                + address.command("process", "--pool", "auto") + " && " + address.command("aggregate")
                + ")\nThen here:\n  "
                + address.command("worker"));
    }
}
