package io.tarmill.cli;

import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Flag.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Every command, with its arguments, options and help. */
enum Command {
    RUN(
            "SOURCE WORK",
            "Run a program on every file of a source, and aggregate the results.",
            """
            SOURCE is a tar (plain, bzip2, gzip, xz or zstd), a zip, a folder, a quoted pattern with wildcards or \
            braces, or - for stdin. It may be on a web server. \
            WORK is the workspace: a path, hdfs://, s3a:// or s3://. Run the same command again to continue \
            after a stop, or when the files or the program have changed.
            Placeholders: {} path, {.} without its extension, {/} base name, {//} folder, {/.}, {#} number, \
            {%} slot.""",
            List.of(
                    "run data.tar.bz2 work --output stats={}.json --reduce stats=sum -- python3 analyse.py {}",
                    "run data.tar work --stdout words --reduce words=concat --shell -- 'grep -c the {} || true'",
                    "run data.tar s3://bucket/work --pool auto --python analyse:run --reduce result=csv"),
            Flag.of(Family.PROGRAM, Family.REDUCERS, Family.LIMITS),
            List.of(Flag.REDO, Flag.REDO_STALE, Flag.KEEP_STALE, Flag.ONLY, Flag.SAMPLE, Flag.SEED),
            Flag.of(Family.SOURCE),
            Flag.of(Family.THIS_MACHINE, Family.OTHER_MACHINES),
            List.of(Flag.JSON)),
    INGEST(
            "SOURCE WORK",
            "Read the source into the workspace, and nothing else.",
            "Starts no Spark, unless --pool, --launch or --master has other machines share the reading.",
            List.of(
                    "ingest data.tar.bz2 work",
                    "ingest 'parts/*.tar.gz' hdfs:///work --include '*.json'",
                    "ingest urls.txt work --list --decompress gz"),
            Flag.of(Family.SOURCE),
            List.of(Flag.SLOTS, Flag.SCRATCH),
            Flag.of(Family.OTHER_MACHINES),
            List.of(Flag.STOP_AFTER)),
    PROCESS(
            "WORK",
            "Run a program on the inputs that are in the workspace.",
            "Without a program, the job continues with its stored one. Reducers are stored for `aggregate`.",
            List.of("process work --job sizes --stdout size -- wc -c {}", "process work --pool auto"),
            Flag.of(Family.PROGRAM, Family.REDUCERS, Family.LIMITS),
            List.of(Flag.REDO, Flag.REDO_STALE, Flag.KEEP_STALE, Flag.ONLY, Flag.SAMPLE, Flag.SEED),
            Flag.OF_READING_IN_PLACE,
            Flag.of(Family.THIS_MACHINE, Family.OTHER_MACHINES),
            List.of(Flag.JSON)),
    AGGREGATE(
            "WORK",
            "Make the aggregates and the reports.",
            "Reducers that are given replace the job's stored ones.",
            List.of("aggregate work", "aggregate work --reduce stats=stats --reduce table=csv"),
            Flag.of(Family.REDUCERS),
            Flag.of(Family.THIS_MACHINE, Family.OTHER_MACHINES)),
    RETRY(
            "WORK",
            "Run the failed files again, then aggregate.",
            "Your scripts are read again, so fixing one is enough. Pending files run too.",
            List.of("retry work", "retry work --cause timeout --timeout 2h", "retry work -- python3 fixed.py {}"),
            List.of(Flag.CAUSE, Flag.GROUP, Flag.ONLY),
            Flag.OF_READING_IN_PLACE,
            Flag.of(Family.PROGRAM, Family.REDUCERS, Family.LIMITS),
            Flag.of(Family.THIS_MACHINE, Family.OTHER_MACHINES),
            List.of(Flag.JSON)),
    DEBUG(
            "WORK NAME",
            "Run the program on one file, on this terminal.",
            "The file's directory and environment are made in a new folder, with your current code. A Python"
                    + " exception opens pdb. Nothing is stored.",
            List.of("debug work logs/a.json", "debug work logs/a.json --shell"),
            List.of(Flag.OPEN_SHELL, Flag.PYTHON_EXE, Flag.SCRATCH, Flag.GPUS),
            Flag.OF_READING_IN_PLACE),
    TRY(
            "SOURCE",
            "Run a program on a few files, and forecast the whole job.",
            "Reads only the start of the source, and keeps nothing. The forecast is for --slots.",
            List.of("try data.tar.bz2 --slots 90 -- python3 analyse.py {}"),
            List.of(Flag.SAMPLE, Flag.SLOTS, Flag.SCRATCH, Flag.GPUS),
            Flag.of(Family.PROGRAM, Family.REDUCERS, Family.LIMITS),
            Flag.of(Family.SOURCE)),
    STATUS(
            "WORK",
            "Show counts, rate, time left, machines and failures.",
            "Works from any machine, also while a run is going.",
            List.of("status work --watch", "status work --json"),
            List.of(Flag.JSON, Flag.WATCH, Flag.CHECK)),
    PS(
            "WORK",
            "List the running attempts, longest first.",
            "Works from any machine, and may lag by some seconds.",
            List.of("ps work", "ps work --json"),
            List.of(Flag.JSON)),
    LS(
            "WORK",
            "List the inputs in the source's order.",
            "A newline in a name is shown as \\n; -0 and --json give names exactly.",
            List.of("ls work --state failed", "ls work --json"),
            List.of(Flag.STATE, Flag.ONLY, Flag.JSON, Flag.STDERR, Flag.NULL)),
    CAT(
            "WORK NAME [OUTPUT]",
            "Print an input, or one of its outputs.",
            "Put -- before a name that begins with a dash.",
            List.of("cat work logs/a.json", "cat work logs/a.json stats"),
            Flag.OF_READING_IN_PLACE),
    LOGS(
            "WORK NAME",
            "Show every attempt at one file.",
            "For a failed file it ends with a line that repeats the attempt by hand.",
            List.of("logs work logs/a.json", "logs work logs/a.json -f"),
            List.of(Flag.FOLLOW)),
    PROVENANCE(
            "WORK [NAME]",
            "Show what made the job's results, or one file's.",
            "The sources, the checksums, the command, the versions of all that ran, the machines and"
                    + " the times. It follows a chain upstream.",
            List.of("provenance work", "provenance work logs/a.json --json"),
            List.of(Flag.JSON),
            Flag.OF_READING_IN_PLACE),
    EXPORT(
            "WORK DIR",
            "Write outputs or inputs as ordinary files.",
            "Outputs go to DIR/<input name>/<output name>, on any storage. If names clash, nothing is written."
                    + " An output that counts no more is removed from DIR if it is still as it was exported."
                    + " Anything else there is left, and reported."
                    + " For DIR -, a tar goes to stdout; or with --json or --parquet, the rows of one output.",
            List.of(
                    "export work out",
                    "export work s3://bucket/in --inputs --only '2019/*'",
                    "export work - --output stats | tar -t"),
            List.of(Flag.INPUTS, Flag.AS_WRITTEN, Flag.ONE_OUTPUT, Flag.ONLY, Flag.SHIPPED, Flag.SHARDS),
            List.of(Flag.JSON, Flag.PARQUET, Flag.WITH_TYPES),
            Flag.OF_READING_IN_PLACE),
    JOBS(
            "WORK",
            "List the jobs, with their state and size.",
            "The size leaves out the inputs, which all jobs share.",
            List.of("jobs work", "jobs work --json"),
            List.of(Flag.JSON)),
    DROP(
            "WORK",
            "Delete one job, with its results and aggregates.",
            "It needs --job, and asks first. The inputs stay.",
            List.of("drop work --job trial"),
            List.of(Flag.YES)),
    GC(
            "WORK",
            "Delete the inputs and results that no longer count.",
            "It covers every job, and refuses while any is running.",
            List.of("gc work --dry-run"),
            List.of(Flag.DRY_RUN)),
    VERIFY(
            "WORK",
            "Read everything back against its checksums.",
            "It covers every job. The next `run` makes again whatever is damaged. With --no-copy, it checks"
                    + " that the source's files are unchanged.",
            List.of("verify work"),
            Flag.OF_READING_IN_PLACE),
    CANCEL(
            "WORK NAME...",
            "End some files, and let the run go on.",
            "They fail as `cancelled`, and `retry` runs them again. Returns when they have ended.",
            List.of("cancel work logs/a.json")),
    STOP(
            "WORK",
            "Let the running files finish, then end the run.",
            "Returns when the run has ended.",
            List.of("stop work", "stop work --within 10m"),
            List.of(Flag.WITHIN)),
    WORKER(
            "WORK",
            "Let this machine help the run in a workspace.",
            "Waits for a run with --pool, and follows it across restarts. On SIGTERM or Ctrl-C it returns its work.",
            List.of("worker /shared/work", "worker s3://bucket/work --cores 8 --idle-exit 10m"),
            List.of(Flag.CORES, Flag.GPUS, Flag.IDLE_EXIT, Flag.SECRET_FILE, Flag.SCRATCH)),
    DECOMPRESS(
            "[FILE]",
            "Decompress bzip2 on all cores, to stdout.",
            "Without a file, or with -, it reads stdin.",
            List.of("decompress data.tar.bz2 | tar -t"),
            List.of(Flag.THREADS));

    final String arguments;
    final String summary;
    final String details;

    @SuppressWarnings("ImmutableEnumChecker") // Both are made by List.of or List.copyOf.
    final List<String> examples;

    @SuppressWarnings("ImmutableEnumChecker")
    final List<Flag> flags;

    @SafeVarargs
    Command(String arguments, String summary, String details, List<String> examples, List<Flag>... own) {
        this.arguments = arguments;
        this.summary = summary;
        this.details = details;
        this.examples = examples;
        List<Flag> all = new ArrayList<>();
        for (List<Flag> some : own) {
            all.addAll(some);
        }
        all.addAll(Flag.of(Family.EVERY));
        flags = List.copyOf(all);
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether the words after {@code --} are a program. */
    boolean takesProgram() {
        return flags.contains(Flag.SHELL);
    }

    String synopsis() {
        return "tarmill " + word() + " " + arguments + " [options]" + (takesProgram() ? " [-- PROGRAM...]" : "");
    }
}
