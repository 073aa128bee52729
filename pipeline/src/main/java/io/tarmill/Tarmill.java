package io.tarmill;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.aggregate.fold.StoredOutputs;
import io.tarmill.pipeline.pool.PoolWorker;
import io.tarmill.pipeline.query.Export;
import io.tarmill.pipeline.query.ExportRequest;
import io.tarmill.pipeline.query.Listings;
import io.tarmill.pipeline.query.UnitQueries;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.run.Run;
import io.tarmill.pipeline.run.RunResult;
import io.tarmill.pipeline.trial.Trial;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * The commands of tarmill, for one workspace. Each method does what the command of its name does, and blocks until it
 * is over. What would be exit code 2 or 3 is a {@link TarmillException}; failed files and halts show in the {@link
 * Status}.
 * <p>With a pool or a master, a method makes its own Spark context, and a JVM can have only one at a time.
 * Interrupting the calling thread does what Ctrl-C does; the method then returns with the thread's flag set.
 */
public final class Tarmill {
    private final String work;
    private final Options options;
    private final Consumer<String> notes;

    private Tarmill(String work, Options options, Consumer<String> notes) {
        this.work = work;
        this.options = options;
        this.notes = notes;
    }

    /** The workspace at a path or URI, with these options for every command. Nothing is read yet. */
    public static Tarmill at(String work, Options options) {
        return new Tarmill(work, options, note -> {});
    }

    /** The same, telling {@code listener} what the command line would print on the way. */
    public Tarmill withNotes(Consumer<String> listener) {
        return new Tarmill(work, options, listener);
    }

    /** All three stages; or, called again, whatever is pending. */
    public Status run(String source) {
        return execute(source, Stage.INGEST, Stage.PROCESS, Stage.AGGREGATE);
    }

    public Status ingest(String source) {
        return execute(source, Stage.INGEST);
    }

    public Status process() {
        return execute("", Stage.PROCESS);
    }

    public Status aggregate() {
        return execute("", Stage.AGGREGATE);
    }

    public Status retry() {
        return execute("", Stage.RETRY, Stage.PROCESS, Stage.AGGREGATE);
    }

    public Status status() {
        return unchecked(() -> new Status(queries().status()));
    }

    /** The inputs, in the source's order. */
    public Stream<InputFile> ls() {
        return unchecked(() -> new Listings(queries()).list().map(InputFile::new));
    }

    /** The bytes of an input. */
    public InputStream cat(String name) {
        return unchecked(() -> new UnitQueries(queries()).open(name, null));
    }

    /** The bytes of one output of an input. */
    public InputStream cat(String name, String output) {
        return unchecked(() -> new UnitQueries(queries()).open(name, output));
    }

    /** Every attempt at one file, for a person to read. */
    public String logs(String name) {
        return unchecked(() -> {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            new UnitQueries(queries()).logs(name, text);
            return text.toString(UTF_8);
        });
    }

    /** Writes loose files, and returns how many. */
    public long export(String folder) {
        Export.Written written = unchecked(() -> new ExportRequest(queries()).export(folder));
        written.notes().forEach(notes);
        return written.files();
    }

    /** Returns a line for each thing that is damaged, or can no longer be had. */
    public List<String> verify() {
        return unchecked(() -> queries().verify().lines());
    }

    /** Ends the job's run after its running files, and says whether there was one. */
    public boolean stop() {
        return unchecked(() -> queries().live().stop(options.request().millis(Flag.WITHIN), notes::accept));
    }

    /** Lends this machine to the run. The Java property {@code tarmill.home} must name the unpacked distribution. */
    public void worker() {
        PoolWorker worker = new PoolWorker(work, options.request(), notes::accept);
        interruptibly(worker::leave, () -> {
            worker.serve();
            return true;
        });
    }

    /** Does what {@code tarmill try} does, and returns its report. */
    public static String trial(String source, Options options) {
        Trial trial = new Trial(source, options.request(), note -> {});
        return interruptibly(trial::interrupt, trial::execute).report();
    }

    /**
     * One output of every done file, by input name and in the source's order, for Spark code of your own. The storage
     * is reached with the {@code spark.hadoop.} keys of the context.
     */
    public static JavaPairRDD<String, byte[]> outputs(JavaSparkContext spark, String work, String job, String output) {
        Request request = Request.EMPTY.with(Flag.JOB, job);
        for (scala.Tuple2<String, String> key : spark.getConf().getAllWithPrefix("spark.hadoop.")) {
            request = request.with(Flag.CONF, key._1() + "=" + key._2());
        }
        Request whole = request;
        List<StoredOutputs> shares = unchecked(
                () -> StoredOutputs.of(new WorkspaceQueries(work, whole).counted(), spark.defaultParallelism()));
        return spark.parallelize(shares, Math.max(shares.size(), 1))
                .flatMapToPair(share -> share.read(output)
                        .map(pair -> new scala.Tuple2<>(pair.getKey(), pair.getValue()))
                        .iterator());
    }

    private Status execute(String source, Stage... stages) {
        // The options serve every command, so these may be meant for another.
        Request request = options.request();
        if (List.of(stages).contains(Stage.RETRY)) {
            request = request.without(Flag.REDO).without(Flag.REDO_STALE).without(Flag.KEEP_STALE);
        } else if (!request.redoes() && !request.has(Flag.SAMPLE)) {
            request = request.without(Flag.ONLY);
        }
        Run run = new Run(List.of(stages), source, work, request, notes::accept);
        RunResult ending = interruptibly(run::interrupt, run::execute);
        if (ending.sourceFailure() != null) {
            throw ending.sourceFailure();
        } else if (!ending.halted().isEmpty()) {
            notes.accept("halted: " + ending.halted());
        }
        return new Status(ending.status());
    }

    private WorkspaceQueries queries() throws IOException {
        return new WorkspaceQueries(work, options.request());
    }

    /** The work has a thread of its own, because an interrupt would close the files that it is writing. */
    private static <T> T interruptibly(Runnable onInterrupt, IOSupplier<T> call) {
        Future<T> result = Threads.start("command", call::get);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return Threads.result(result);
                } catch (IOException e) {
                    if (!Thread.interrupted()) {
                        throw TarmillException.storage(String.valueOf(e.getMessage()), e);
                    }
                    interrupted = true;
                    onInterrupt.run();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static <T> T unchecked(IOSupplier<T> call) {
        try {
            return call.get();
        } catch (IOException e) {
            throw TarmillException.storage(String.valueOf(e.getMessage()), e);
        }
    }
}
