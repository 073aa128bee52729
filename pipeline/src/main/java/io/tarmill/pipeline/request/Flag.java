package io.tarmill.pipeline.request;

import io.tarmill.store.TarmillException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Every option, once: the command line, its help, the reference in docs/ and the Java API are all made from these.
 * Commands take each paragraph before {@link #REDO} as a whole, so an option added at its end joins them all.
 */
public enum Flag {
    JOB("NAME", "The job within the workspace. Default: main."),
    CONF("KEY=VALUE...", "A Spark or Hadoop key, such as fs.s3a.endpoint or spark.executor.memory."),
    VERBOSE("", "Say what is being waited for, and why."),
    QUIET("", "Print nothing on stderr unless the exit code is not 0."),

    INCLUDE("GLOB...", "Take only the members that match."),
    EXCLUDE("GLOB...", "Leave out the members that match."),
    DECOMPRESS(
            "LIST",
            "The members to decompress, by suffix: any of bz2,gz,xz,zst, or none. Default: bz2; all with"
                    + " --split or --rows."),
    MAX_FILE_SIZE("SIZE", "A larger input fails as bad-input. Default: 1T."),
    ZIP_NAMES("CHARSET", "The charset of the names in a zip that does not say it, such as windows-31j or GBK."),
    SALVAGE("", "Go on past damage in the archive, and list what was lost."),
    THREADS("N", "Threads that decompress. Default: one for each core."),
    LIST("", "SOURCE is a file with one address in each line."),
    FROM("JOB[:OUTPUT]", "SOURCE is a workspace: take this job's outputs as inputs."),
    NESTED("", "Open the members that are archives too, up to 8 deep."),
    AS_FILES("", "Open no archive: each file is one input."),
    ADD("", "Put this source beside those that the workspace has, under its own name."),
    NAME("NAME", "What this source is called in the workspace. Default: the last part of its address."),
    PRUNE("", "Take the files that have gone from the source out of the results. It is remembered."),
    KEEP_GONE("", "Go on counting the files that have gone from the source. It is remembered."),
    HEADER("'NAME: VALUE'...", "A header for the source's web server. It is not stored."),
    CONNECTIONS("N", "Parts of a list or of braces that are fetched at once. Default: 4."),
    NO_SIGN_REQUEST("", "Read the source from a public bucket, without credentials."),
    SPLIT("SIZE", "Cut each larger input into parts of whole records. SOURCE may then be one file, or stdin."),
    SPLIT_EVERY("N", "The same, into parts of N records. With --group-by, the parts of one number form a group."),
    RECORDS(
            "KIND",
            "What a record is: lines, lines:N, fastq, fasta, csv[:OPTIONS] or start:TEXT. Default: by the suffix."),
    ROWS("", "SOURCE is a table with a header, and each row is an input. {column} is its value."),

    OUTPUT("NAME=PATTERN...", "A file that the program must write. The pattern takes placeholders, or one *."),
    OPTIONAL_OUTPUT("NAME=PATTERN...", "As --output, but the file may be absent."),
    STDOUT("NAME", "Keep what the program prints as this output."),
    STDIN("", "Give the program the file on its standard input."),
    SHELL(
            "",
            "Run the program's words as a shell line. Placeholders are quoted, and a command that fails fails"
                    + " the file."),
    PIPEFAIL("", "With --shell: run the line in bash, where grep finding nothing or SIGPIPE fails a pipeline too."),
    NO_PIPEFAIL("", "With --shell: only the line's last command decides."),
    LAST_STDOUT("", "With --checkpoint: keep only what the attempt prints that finishes."),
    PYTHON("MODULE:FUNCTION", "Call this function for each file, in a Python that stays up."),
    PYTHON_EXE("PATH", "The interpreter for --python. Default: python3, and later the one that the job began with."),
    ARG("NAME=VALUE...", "A keyword for the --python function: JSON where it parses, else text."),
    OCTAVE("FUNCTION", "Call this .m function for each file, in an Octave that stays up."),
    MATLAB("FUNCTION", "The same in MATLAB."),
    RESIDENT("", "The program stays up, and is told each file in a JSON line."),
    PROCESSOR("CLASS", "Run this Java class inside the executor."),
    FILES("PATH,......", "More files and folders to send to every machine."),
    ARCHIVES("FILE#NAME,......", "An archive to unpack once on each machine, with its bin first on PATH."),
    ENV("NAME=VALUE...", "A variable for the program."),
    DEPENDS("PATH...", "A file or folder that the program reads where it lies. If it changes, the results are stale."),
    GROUP_BY(
            "stem|folder|REGEX",
            "Make one unit of the inputs that share a key. {} is the key, {*} the paths, {1} the first."),
    GROUP_SIZE("N", "The members of a whole group. It then starts at once, and one of another size fails."),
    BATCH("N", "Give one call up to N files, as {*} or appended. Each keeps its own outputs and state."),

    MAX_ATTEMPTS("N", "Runs of a file before it is failed. Default: 3."),
    TIMEOUT(
            "DURATION",
            "The longest that one attempt may take: 90s; 1h..8h, doubling for a file that needs it; or 10x the"
                    + " median."),
    CPUS_PER_FILE("N", "Cores that one file takes. Default: 1."),
    GPUS_PER_FILE("N", "GPUs that one file takes, or a share of one such as 0.25. Lowers the slots to fit."),
    MEMORY_PER_FILE(
            "SIZE",
            "The most memory for one file's whole process tree, such as 4G, or 4G..32G to double as needed."
                    + " Lowers the slots to fit."),
    MAX_FAILURES("N|P%", "Halt when so many files have failed in this run. Default: when the first 50 all fail."),
    STOP_AFTER("DURATION", "After this time, let the files in hand finish and end the run."),
    STOP_SIGNAL("NAME", "What a program gets when tarmill ends its attempt. Default: TERM."),
    GRACE("DURATION", "How long it then has until SIGKILL. Default: 5s."),
    CHECKPOINT(
            "PATTERN...",
            "Files or folders that the program saves for itself. Its next attempt finds them, on any machine."),
    CHECKPOINT_EVERY("DURATION", "Stop the program at this interval, store its checkpoint, and start it again."),

    REDUCE(
            "OUTPUT=HOW...",
            "Fold an output of all files: concat, csv, jsonl, parquet, sum, stats, command:CMD or class:NAME."
                    + " Options follow a colon, as in csv:no-header or sum:sep=tab."),
    REDUCE_TIMEOUT("DURATION", "The longest that one call of a command: reducer may take. Default: no limit."),

    SLOTS("N", "Files at once on this machine. Default: as many as its cores hold."),
    SCRATCH("DIR", "Where attempts get their private directories."),
    GPUS("LIST", "The GPUs of this machine, such as 0,1. Default: those of its allocation, or else all."),
    POOL("auto|HOST[:PORT]", "Let other machines join with `tarmill worker`."),
    LAUNCH(
            "'WORDS'...",
            "Start workers as they are needed: with sbatch, qsub, ssh, or any prefix such as env. Implies"
                    + " --pool auto."),
    MAX_WORKERS("N", "The most workers that --launch has running or queued. Default: 10."),
    SECRET_FILE("FILE", "The secret that a pool's machines share. Default: ~/.tarmill/secret."),
    MASTER(
            "URL",
            "Run on Spark: spark://HOST:PORT, yarn, or local[*] for this machine. Default: threads, with no Spark."),
    MIN_EXECUTORS("N", "The fewest executors on a cluster."),
    MAX_EXECUTORS("N", "The most executors on a cluster."),

    REDO("", "Run done files again too. This also lets the program change."),
    REDO_STALE("", "Run the stale files again, however long that takes. This also lets the program change."),
    KEEP_STALE("", "Keep the stale results of done files, until the program's next change."),
    ONLY("GLOB...", "Only the files whose names match."),
    CAUSE("CAUSE...", "Only the files that failed with this cause."),
    GROUP("ID...", "Only the files in this group of failures, as `status` prints it."),
    SAMPLE("N", "The number of files to try. Default: 20."),

    JSON("", "Print JSON."),
    WATCH("", "Keep showing the status until the run ends, and exit as it did."),
    CHECK("", "Exit as the last run did; with 4 while one is going."),
    FOLLOW("", "Follow the running attempt, and end with it."),
    WITHIN("DURATION", "Let the files in hand finish for this long, and then stop them."),
    STATE("STATE", "Only the files that are pending, done or failed."),
    NULL("", "End each name with a NUL byte instead of a newline."),
    INPUTS("", "Write the inputs, as DIR/<input name>."),
    AS_WRITTEN("", "Write each output at the path where the program wrote it."),

    SHIPPED(
            "",
            "With --inputs: write the program's shipped files too, into an empty DIR, and print where it would run."),
    ONE_OUTPUT("NAME", "Only this output."),
    OPEN_SHELL("", "Start a shell there, and not the program."),
    STDERR("", "With --json: add what the program wrote to stderr."),
    YES("", "Do not ask first."),
    DRY_RUN("", "Only say what would be freed."),
    CORES("N", "Cores to lend. Default: all, or those of the batch allocation."),
    IDLE_EXIT("DURATION", "Leave after this long without a file.");

    private static final String REPEATS = "...";

    private final String value;
    private final String description;

    /** The value's label is empty for a switch, and ends in three dots if the option may be repeated. */
    Flag(String value, String description) {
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

    /** This option and those declared after it, up to but without {@code next}. */
    public List<Flag> until(Flag next) {
        return Arrays.stream(values())
                .dropWhile(flag -> flag != this)
                .takeWhile(flag -> flag != next)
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
