package io.tarmill.cli;

import static java.util.Objects.requireNonNull;

import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.run.Preloading;
import io.tarmill.store.TarmillException;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** The entry point of {@code bin/tarmill} and of {@code spark-submit}. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Installation.logToFile();
        if (args.length > 0
                && List.of("run", "process", "retry", "try", "ingest").contains(args[0])) {
            Preloading.begin(!args[0].equals("ingest"));
        }
        int code = run(List.of(args), new Terminal());
        if (!Installation.isStartedByClusterManager()) {
            System.exit(code);
        } else if (code != Exit.DONE && code != Exit.SOME_FAILED && code != Exit.HALTED) {
            throw new IllegalStateException("tarmill ended with exit code " + code + "; its stderr says why");
        }
        // YARN takes any exit for a crash and starts the driver again, which failed files and halts do not call for.
    }

    private static int run(List<String> arguments, Terminal terminal) {
        try {
            int code = perform(OptionFiles.expand(ExactArguments.of(arguments)), terminal);
            terminal.out.flush();
            if (code != Exit.DONE) {
                terminal.speakUp();
            }
            return code;
        } catch (IOException | RuntimeException | Error e) {
            int code = explain(e, terminal);
            if (Installation.isStartedByClusterManager()) {
                // Of all that the driver says, only this reaches the terminal of spark-submit.
                throw new IllegalStateException("tarmill ended with exit code " + code + ": " + e.getMessage(), e);
            }
            return code;
        }
    }

    private static int perform(List<String> words, Terminal terminal) throws IOException {
        if (words.isEmpty()) {
            terminal.say(Help.overview());
            return Exit.USAGE;
        }
        switch (words.get(0)) {
            case "-h", "--help", "help" ->
                terminal.print(words.size() > 1 ? Help.of(Invocation.command(words.get(1))) : Help.overview());
            case "-V", "--version" -> terminal.print(Help.version() + "\n");
            case "--completion" -> terminal.print(Help.completion());
            case "--reference" -> terminal.print(Help.reference());
            default -> {
                Invocation call = Invocation.parse(words);
                if (call.has(Flag.VERBOSE)) {
                    terminal.beVerbose();
                }
                if (call.has(Flag.QUIET)) {
                    terminal.beQuiet();
                }
                if (!call.wantsHelp()) {
                    refuseWorkspaceInContainer(call);
                    return new Actions(call, terminal).perform();
                }
                terminal.print(Help.of(call.command()));
            }
        }
        return Exit.DONE;
    }

    private static void refuseWorkspaceInContainer(Invocation call) {
        int at = List.of(call.command().arguments.split(" ", -1)).indexOf("WORK");
        if (Installation.isInsideCluster() && at >= 0 && !call.argument(at).matches("(?s)([\\w+.-]+:)?/.*")) {
            throw TarmillException.usage("in cluster mode the workspace " + call.argument(at) + " would be deleted"
                    + " with the driver's own folder. Give hdfs://, s3a:// or an absolute path on a shared disk.");
        }
    }

    private static int explain(Throwable thrown, Terminal terminal) {
        Throwable failure = thrown instanceof UncheckedIOException ? requireNonNull(thrown.getCause()) : thrown;
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof TarmillException known) {
            terminal.fail(message);
            return known.isUsage() ? Exit.USAGE : Exit.STORAGE;
        } else if (failure instanceof IOException && message.equals("Broken pipe")) {
            return Exit.BROKEN_PIPE;
        } else if (failure instanceof IOException) {
            // These two name only the path.
            String reason = failure instanceof NoSuchFileException
                    ? " is missing"
                    : failure instanceof AccessDeniedException ? ": permission denied" : "";
            terminal.fail(message.replaceFirst("\\.$", "") + reason
                    + ".\nNothing is lost: when that is fixed, run the same command again.");
        } else if (failure instanceof UnsatisfiedLinkError || failure.getCause() instanceof UnsatisfiedLinkError) {
            terminal.fail("cannot load a native library ("
                    + Words.firstLine(message) + "). If the temporary folder forbids execution,"
                    + " name another, as in TARMILL_JAVA_OPTS=-Djava.io.tmpdir=DIR.");
        } else if (failure instanceof InvalidPathException path) {
            terminal.fail("Java cannot name the file " + path.getInput() + " on a machine that has no UTF-8 locale."
                    + " Install one, or use a name in ASCII.");
        } else if (failure instanceof OutOfMemoryError) {
            terminal.fail("out of memory (" + message + "). What was finished is kept. Give Java more, as in"
                    + " TARMILL_JAVA_OPTS=-Xmx8g, and run the same command again.");
        } else {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            terminal.fail("this is a fault in tarmill: " + failure + "\nWhat was finished is kept. "
                    + (terminal.isVerbose() ? "\n" + trace.toString().replace("\t", "  ") : "--verbose shows where."));
        }
        return Exit.STORAGE;
    }
}
