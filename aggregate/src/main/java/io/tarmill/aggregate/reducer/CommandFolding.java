package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.CheckedLine;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Cause;
import io.tarmill.tables.OutputFile;
import io.tarmill.text.ShellWords;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/**
 * {@code command:CMD}. A partial is empty if none of its files has the output; or else one byte, then what CMD printed.
 * The files have the same relative paths on every machine, since a command may print them.
 */
record CommandFolding(String output, String how, ReducerFiles reducerFiles, Path scratch) implements Folding {
    private static final String FILES = "tarmill-parts";
    private static final Pattern EXTENSION = Pattern.compile("\\.[A-Za-z0-9]{1,10}$");
    private static final Set<Integer> CANNOT_RUN = Set.of(126, 127);

    /** After so many files without one success, the command is more likely at fault than the next file. */
    private static final int BLAMED_IN_A_ROW = 32;

    /** HUP, INT, KILL and TERM come from outside, and say nothing of the files. */
    private static final Set<Integer> ENDED = Set.of(1, 2, 9, 15);

    @Override
    public Fold start() throws IOException {
        return new Batch();
    }

    @Override
    public void merge(List<Partial> partials, OutputStream partial) throws IOException {
        try (Batch batch = new Batch()) {
            Partial only = null;
            for (Partial each : partials) {
                try (InputStream in = each.open()) {
                    if (in.read() >= 0) {
                        batch.add(batch.numbers.size() + 1, in);
                        only = each;
                    }
                }
            }
            if (batch.numbers.size() > 1) {
                Optional<String> failure = batch.run(batch.numbers, partial);
                if (failure.isPresent()) {
                    throw new ReducerFault(how, "must be able to read what it prints, but it " + failure.get());
                }
            } else if (only != null) {
                AppendFolding.join(List.of(only), partial);
            }
        }
    }

    /** The tree ends in a single part, so the driver never runs the command. */
    @Override
    public void render(List<Partial> partials, OutputStream aggregate) throws IOException {
        for (Partial partial : partials) {
            try (InputStream in = partial.open()) {
                if (in.read() >= 0) {
                    in.transferTo(aggregate);
                }
            }
        }
    }

    private final class Batch implements Fold {
        private final Path folder = Files.createTempDirectory(scratch, "tarmill-parts-");
        private final String extension = EXTENSION
                .matcher(output)
                .results()
                .map(found -> found.group())
                .findFirst()
                .orElse("");
        private final List<Integer> numbers = new ArrayList<>();
        private final Spool printed = Folding.spoolIn(scratch);
        private boolean hasWorked;

        Batch() throws IOException {}

        @Override
        public void add(OutputFile source) throws IOException {
            add(source.unit(), source.bytes());
        }

        void add(int number, InputStream bytes) throws IOException {
            Files.copy(bytes, folder.resolve(name(number)));
            numbers.add(number);
        }

        private String name(int number) {
            return String.format(Locale.ROOT, "%08d%s", number, extension);
        }

        @Override
        public Map<Integer, String> seal() throws IOException {
            Map<Integer, String> bad = new HashMap<>();
            Optional<String> failure = numbers.isEmpty() ? Optional.empty() : run(numbers, printed);
            if (failure.isPresent()) {
                blame(numbers, failure.get(), bad);
                if (bad.isEmpty()) {
                    throw new IOException("the reducer " + ShellWords.quote(how) + " reads each file alone, but on "
                            + Words.count(numbers.size(), "file") + " together it " + failure.get());
                }
            }
            return bad;
        }

        /** Halves a set of files on which the command fails, down to the single ones. */
        private void blame(List<Integer> some, String failure, Map<Integer, String> bad) throws IOException {
            if (some.size() == 1) {
                bad.put(some.get(0), "the reducer " + failure);
                return;
            }
            int middle = some.size() / 2;
            for (List<Integer> half : List.of(some.subList(0, middle), some.subList(middle, some.size()))) {
                if (!hasWorked && bad.size() >= BLAMED_IN_A_ROW) {
                    return;
                }
                Optional<String> again = run(half, OutputStream.nullOutputStream());
                if (again.isPresent()) {
                    blame(half, again.get(), bad);
                }
            }
        }

        /** Writes the part that the command makes of some files, or else says how it failed. */
        Optional<String> run(List<Integer> some, OutputStream partial) throws IOException {
            CheckedLine line = checked();
            String script = "ln -s " + ShellWords.quote(folder.toString()) + " " + FILES + " || exit 126\n"
                    + "exec /bin/sh -c " + ShellWords.quote(line.text()) + " sh"
                    + some.stream()
                            .map(number -> " " + FILES + "/" + name(number))
                            .collect(Collectors.joining());
            try (Attempt attempt = reducerFiles
                    .shell()
                    .run(List.of(CallUnit.ofFile(1, ".tarmill-reduce", out -> out.write(script.getBytes(UTF_8)))))) {
                if (attempt.failure().isPresent()) {
                    return Optional.of(explain(attempt));
                }
                Optional<CheckedLine.Failure> within = line.firstFailure(new String(attempt.stderrLog(), UTF_8));
                if (within.isPresent()) {
                    return Optional.of("had " + within.get().command() + " fail with "
                            + within.get().exitCode());
                }
                hasWorked = true;
                partial.write(1);
                AppendFolding.join(List.<Partial>of(attempt.outputs(0).get(0)::open), partial);
                return Optional.empty();
            } catch (InterruptedException e) {
                throw Threads.interrupted();
            }
        }

        private CheckedLine checked() throws IOException {
            try {
                CheckedLine line = new CheckedLine(
                        how.substring(Reducers.COMMAND.length()).strip() + " \"$@\"", folder.resolve(".failed"));
                line.clear();
                return line;
            } catch (IllegalArgumentException e) {
                throw new ReducerFault(how, "cannot be read as a shell line. Fix it, or put it into a script");
            }
        }

        private String explain(Attempt attempt) throws IOException {
            String failure =
                    (attempt.signal() > 0 ? "got signal " + attempt.signal() : "exited with " + attempt.exitCode())
                            + (attempt.detail().isEmpty() ? "" : ": " + attempt.detail());
            if (attempt.failure().orElse(null) == Cause.TIMEOUT) {
                throw new ReducerFault(how, "did not end within --reduce-timeout, and was killed");
            } else if (CANNOT_RUN.contains(attempt.exitCode())) {
                throw new ReducerFault(how, "cannot be started; it " + failure);
            } else if (attempt.failure().orElse(null) == Cause.DISK) {
                throw new IOException("the reducer " + ShellWords.quote(how) + " met a full disk: " + attempt.detail());
            } else if (ENDED.contains(attempt.signal())
                    || ENDED.contains(attempt.exitCode() - 128)
                    || failure.contains("No space left on device")) {
                throw new IOException("the reducer " + ShellWords.quote(how) + " " + failure);
            }
            return failure;
        }

        @Override
        public void save(OutputStream partial) throws IOException {
            printed.writeTo(partial);
        }

        @Override
        public void close() throws IOException {
            try (printed) {
                FileUtils.deleteDirectory(folder.toFile());
            }
        }
    }
}
