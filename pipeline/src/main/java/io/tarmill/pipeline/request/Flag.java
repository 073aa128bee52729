package io.tarmill.pipeline.request;

import static io.tarmill.pipeline.request.Flag.Family.EVERY;
import static io.tarmill.pipeline.request.Flag.Family.LIMITS;
import static io.tarmill.pipeline.request.Flag.Family.OTHER_MACHINES;
import static io.tarmill.pipeline.request.Flag.Family.PROGRAM;
import static io.tarmill.pipeline.request.Flag.Family.REDUCERS;
import static io.tarmill.pipeline.request.Flag.Family.SOURCE;
import static io.tarmill.pipeline.request.Flag.Family.THIS_MACHINE;

import io.tarmill.store.TarmillException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Every option, once: the command line, its help, the reference in docs/ and the Java API are all made from these.
 *
 */
public enum Flag {
    JOB(EVERY, "NAME", "The job within the workspace. Default: main."),
    CONF(EVERY, "KEY=VALUE...", "A Spark or Hadoop key, such as fs.s3a.endpoint or spark.executor.memory."),
    VERBOSE(EVERY, "", "Say what is being waited for, and why."),
    QUIET(EVERY, "", "Print nothing on stderr unless the exit code is not 0."),

    INCLUDE(SOURCE, "GLOB...", "Take only the files that match."),
    EXCLUDE(SOURCE, "GLOB...", "Leave out the files that match."),
    DECOMPRESS(
            SOURCE,
            "LIST",
            "The files to decompress, by suffix: any of bz2,gz,xz,zst, or none. Default: bz2; all with"
                    + " --split or --rows."),
    MAX_FILE_SIZE(SOURCE, "SIZE", "A larger input fails as bad-input. Default: 1T."),
    ZIP_NAMES(SOURCE, "CHARSET", "The charset of the names in a zip that does not say it, such as windows-31j or GBK."),
    SALVAGE(SOURCE, "", "Go on past damage in the archive, and list what was lost."),
    NO_COPY(SOURCE, "", "Keep no copy of the inputs. Each is read from the source when its turn comes."),
    THREADS(SOURCE, "N", "Threads that decompress. Default: one for each core."),
    LIST(SOURCE, "", "SOURCE is a file with one address in each line."),
    FROM(SOURCE, "JOB[:OUTPUT]", "SOURCE is a workspace: take this job's outputs as inputs."),
    NESTED(SOURCE, "", "Open the members that are archives too, up to 8 deep."),
    AS_FILES(SOURCE, "", "Open no archive: each file is one input."),
    ADD(SOURCE, "", "Add this source to those in the workspace, under its own name."),
    NAME(SOURCE, "NAME", "What this source is called in the workspace. Default: the last part of its address."),
    PRUNE(SOURCE, "", "Drop the results of files that were deleted from the source. This choice is remembered."),
    KEEP_GONE(SOURCE, "", "Keep the results of files that were deleted from the source. This choice is remembered."),
    HEADER(SOURCE, "'NAME: VALUE'...", "A header for the source's web server. It is not stored."),
    CONNECTIONS(
            SOURCE,
            "N",
            "How many files of a list or pattern are fetched at once. Default: 4, or 32 for wildcards and folders."),
    NO_SIGN_REQUEST(SOURCE, "", "Read the source from a public bucket, without credentials."),
    SPLIT(SOURCE, "SIZE", "Cut each larger file into pieces of whole records. SOURCE may then be one file, or stdin."),
    SPLIT_EVERY(
            SOURCE,
            "N",
            "Cut every file into pieces of N records. With --group-by, pieces with the same number form a group."),
    RECORDS(
            SOURCE,
            "KIND",
            "What a record is: lines, lines:N, fastq, fasta, csv[:OPTIONS] or start:TEXT. Default: by the suffix."
                    + " With --rows: csv[:OPTIONS], or json for objects that keep their types."),
    ROWS(SOURCE, "", "SOURCE is a table with a header, and each row is an input. {column} is its value."),
    KEY(
            SOURCE,
            "COLUMN,......",
            "With --rows: name each row by these values. An edit to a column that the command"
                    + " does not use then runs nothing."),
    FILE_COLUMNS(
            SOURCE,
            "COLUMN,......",
            "With --rows: these cells are paths or addresses of files, which the program finds in its directory."),

    OUTPUT(
            PROGRAM,
            "NAME=PATTERN...",
            "A file that the program must write, or with a / at the end a folder. The pattern takes placeholders,"
                    + " or one *."),
    OPTIONAL_OUTPUT(PROGRAM, "NAME=PATTERN...", "As --output, but the file may be absent."),
    STDOUT(PROGRAM, "NAME", "Keep what the program prints as this output."),
    STDIN(PROGRAM, "", "Give the program the file on its standard input."),
    SHELL(
            PROGRAM,
            "",
            "Run the program as a shell line. Placeholders are quoted. If any command in it fails, the file fails."),
    PIPEFAIL(
            PROGRAM,
            "",
            "With --shell: run the line in bash, where grep finding nothing or SIGPIPE fails a pipeline too."),
    NO_PIPEFAIL(PROGRAM, "", "With --shell: only the line's last command decides."),
    LAST_STDOUT(PROGRAM, "", "With --checkpoint: keep only what the last attempt prints."),
    PYTHON(PROGRAM, "MODULE:FUNCTION", "Call this function for each file, in a Python that keeps running."),
    PYTHON_EXE(
            PROGRAM,
            "PATH",
            "The interpreter for --python. Default: python3, and later the one that the job began with."),
    ARG(PROGRAM, "NAME=VALUE...", "A keyword for the --python function: JSON where it parses, else text."),
    IN_MEMORY(
            PROGRAM,
            "",
            "Call the function as f(name, data), with the bytes and no file. For --python and --resident."),
    RETURNS(PROGRAM, "NAME,......", "The function returns a dict with these keys, and each is an output."),
    OCTAVE(PROGRAM, "FUNCTION", "Call this .m function for each file, in an Octave that keeps running."),
    MATLAB(PROGRAM, "FUNCTION", "Call this .m function for each file, in a MATLAB that keeps running."),
    RESIDENT(PROGRAM, "", "The program keeps running, and gets a line of JSON for each file."),
    PROCESSOR(PROGRAM, "CLASS", "Run this Java class for each file, inside tarmill's own process."),
    FILES(PROGRAM, "PATH,......", "More files and folders to send to every machine."),
    ARCHIVES(PROGRAM, "FILE#NAME,......", "An archive to unpack once on each machine, with its bin first on PATH."),
    ENV(PROGRAM, "NAME=VALUE...", "A variable for the program."),
    SETUP(
            PROGRAM,
            "LINE",
            "Run this once on each machine in a login shell, and give the program the variables that result."),
    CONTAINER(
            PROGRAM,
            "IMAGE",
            "Run the program in this image, under Apptainer or Singularity, else Podman or Docker."
                    + " It starts once for each slot."),
    ANY_SOFTWARE(
            PROGRAM,
            "",
            "Take whatever programs and Python packages each machine has. An upgrade then makes no result stale."),
    DEPENDS(
            PROGRAM,
            "PATH...",
            "A file or folder that the program opens by itself. If it changes, the results are stale."),
    GROUP_BY(
            PROGRAM,
            "stem|folder|column:NAME|REGEX",
            "Make one unit of the inputs that share a key. {} is the key, {*} the paths, {1} the first."),
    GROUP_SIZE(
            PROGRAM, "N", "How many files a group has. It starts once it is complete, and one of another size fails."),
    PARAM(
            PROGRAM,
            "NAME=VALUES...",
            "Run every unit with each value, such as k=21,31,41 or rep=1..5. {NAME} is the value."),
    BATCH(PROGRAM, "N", "Give one call up to N files, as {*} or appended. Each keeps its own outputs and state."),

    MAX_ATTEMPTS(LIMITS, "N", "How many attempts a file gets before it counts as failed. Default: 3."),
    TIMEOUT(
            LIMITS,
            "DURATION",
            "The longest that one attempt may take: 90s; 1h..8h, doubling for a file that needs it; or 10x the"
                    + " median."),
    BACKOFF(
            LIMITS,
            "DURATION",
            "How long a failed file waits for its next attempt: 10s, or 1s..1m to double each time."),
    CONCURRENCY(LIMITS, "N", "Calls at once in each slot, for a program that waits. Needs --in-memory or rows."),
    RATE(LIMITS, "N/s|N/m|N/h", "The most calls that begin in that time, over all machines."),
    CPUS_PER_FILE(LIMITS, "N", "How many cores the program needs for one file. Default: 1."),
    GPUS_PER_FILE(LIMITS, "N", "How many GPUs the program needs for one file, or a fraction such as 0.25."),
    MEMORY_PER_FILE(
            LIMITS,
            "SIZE",
            "The memory limit for one file, such as 4G, or 4G..32G to double it as needed. A machine runs only as many"
                    + " files at once as fit."),
    MAX_FAILURES(
            LIMITS, "N|P%", "Halt when so many files have failed in this run. Default: when the first 50 all fail."),
    STOP_AFTER(LIMITS, "DURATION", "After this time, let the running files finish and end the run."),
    STOP_SIGNAL(LIMITS, "NAME", "What a program gets when tarmill ends its attempt. Default: TERM."),
    GRACE(LIMITS, "DURATION", "How long it then has until SIGKILL. Default: 5s."),
    CHECKPOINT(
            LIMITS,
            "PATTERN...",
            "Files or folders that the program saves for itself. Its next attempt finds them, on any machine."),
    CHECKPOINT_EVERY(
            LIMITS, "DURATION", "Stop the program at this interval, store its checkpoint, and start it again."),

    LINK_INPUTS(
            LIMITS,
            "",
            "With --no-copy: give the program a symbolic link to each plain file. The run halts if one changes."),
    REDUCE(
            REDUCERS,
            "OUTPUT=HOW...",
            "Combine one output of all files: concat, csv, jsonl, parquet, sum, stats, command:CMD or class:NAME."
                    + " Options follow a colon, as in csv:no-header or sum:sep=tab."),
    REDUCE_TIMEOUT(
            REDUCERS, "DURATION", "The longest that one call of a command: reducer may take. Default: no limit."),

    SLOTS(THIS_MACHINE, "N", "How many files run at once on this machine. Default: one for each core."),
    SCRATCH(THIS_MACHINE, "DIR", "Where attempts get their private directories."),
    GPUS(THIS_MACHINE, "LIST", "The GPUs of this machine, such as 0,1. Default: those of its allocation, or else all."),
    POOL(OTHER_MACHINES, "auto|HOST[:PORT]", "Let other machines join with `tarmill worker`."),
    LAUNCH(
            OTHER_MACHINES,
            "'WORDS'...",
            "Start workers as they are needed: with sbatch, qsub, ssh, or any prefix such as env. Implies"
                    + " --pool auto."),
    MAX_WORKERS(OTHER_MACHINES, "N", "The most workers that --launch has running or queued. Default: 10."),
    SECRET_FILE(OTHER_MACHINES, "FILE", "The secret that a pool's machines share. Default: ~/.tarmill/secret."),
    MASTER(
            OTHER_MACHINES,
            "URL",
            "Run on Spark: spark://HOST:PORT, yarn, or local[*] for this machine. Default: threads, with no Spark."),
    MIN_EXECUTORS(OTHER_MACHINES, "N", "The fewest executors on a cluster."),
    MAX_EXECUTORS(OTHER_MACHINES, "N", "The most executors on a cluster."),

    REDO("", "Run done files again too. The command may then differ from the last one."),
    REDO_STALE("", "Run the stale files again, however long that takes. The command may then differ."),
    KEEP_STALE("", "Keep the stale results of done files, until the program's next change."),
    ONLY(
            "GLOB...",
            "Only the files whose names match. For run and process, they are a sample; with --redo, they run again."),
    CAUSE("CAUSE...", "Only the files that failed with this cause."),
    GROUP("ID...", "Only the files in this group of failures, as `status` prints it."),
    SAMPLE("N|P%", "Run only a random sample of the files, and forecast the rest. For try: a count," + " default 20."),
    SEED("N", "With --sample: draw another one. Default: 0."),

    JSON("", "Print JSON."),
    WATCH("", "Keep showing the status until the run ends, and exit as it did."),
    CHECK("", "Exit as the last run did; with 4 while one is going."),
    FOLLOW("", "Follow the running attempt, and end with it."),
    WITHIN("DURATION", "Let the running files finish for this long, and then stop them."),
    STATE("STATE", "Only the files that are pending, done or failed."),
    NULL("", "End each name with a NUL byte instead of a newline."),
    INPUTS("", "Write the inputs, as DIR/<input name>."),
    AS_WRITTEN("", "Write each output at the path where the program wrote it."),

    SHIPPED(
            "",
            "With --inputs: write the program's shipped files too, into an empty DIR, and print where it would run."),
    ONE_OUTPUT("NAME", "Only this output."),
    SHARDS("SIZE", "Write WebDataset tars of at most this size, with an index."),
    PARQUET("", "Print the rows of one output as a Parquet file."),
    WITH_TYPES(
            "",
            "Print each value of one output after a line with its name, size and types. With --json: the"
                    + " columns' types first."),
    OPEN_SHELL("", "Start a shell there, and not the program."),
    STDERR("", "With --json: add what the program wrote to stderr."),
    YES("", "Do not ask first."),
    DRY_RUN("", "Only say what would be freed."),
    CORES("N", "How many cores to use. Default: all, or those of the batch allocation."),
    IDLE_EXIT("DURATION", "Leave after this long without a file.");

    /** For the commands that have no source, and may read the inputs that {@code --no-copy} has left in one. */
    public static final List<Flag> OF_READING_IN_PLACE = List.of(HEADER, NO_SIGN_REQUEST);

    private static final String REPEATS = "...";

    /** Options that commands take together. One of no family is named by each command that takes it. */
    public enum Family {
        EVERY,
        SOURCE,
        PROGRAM,
        LIMITS,
        REDUCERS,
        THIS_MACHINE,
        OTHER_MACHINES
    }

    private final @Nullable Family family;
    private final String value;
    private final String description;

    /** The value's label is empty for a switch, and ends in three dots if the option may be repeated. */
    Flag(String value, String description) {
        this(null, value, description);
    }

    Flag(@Nullable Family family, String value, String description) {
        this.family = family;
        this.value = value;
        this.description = description;
    }

    /** The option with this name, given with or without its dashes. */
    public static Flag named(String name) {
        return Arrays.stream(values())
                .filter(flag -> flag.spelling().equals(name.startsWith("--") ? name : "--" + name))
                .findFirst()
                .orElseThrow(() -> TarmillException.usage("there is no option " + name + ". See `tarmill --help`."));
    }

    public static List<Flag> of(Family... families) {
        return Arrays.stream(values())
                .filter(flag -> Arrays.asList(families).contains(flag.family))
                .toList();
    }

    public String spelling() {
        // Two spellings mean something else to the commands that run no job.
        Flag spelt = this == ONE_OUTPUT ? OUTPUT : this == OPEN_SHELL ? SHELL : this;
        return "--" + spelt.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The one-letter spelling, if it has one. */
    public Optional<String> shortSpelling() {
        return Optional.ofNullable(this == NULL ? "-0" : this == FOLLOW ? "-f" : null);
    }

    public String label() {
        return repeats() ? value.substring(0, value.length() - REPEATS.length()) : value;
    }

    public String description() {
        return description;
    }

    public boolean isSwitch() {
        return value.isEmpty();
    }

    public boolean repeats() {
        return value.endsWith(REPEATS);
    }
}
