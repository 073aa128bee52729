package io.tarmill.store.view;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.Input;
import io.tarmill.store.Job;
import io.tarmill.store.Result;
import io.tarmill.store.ResultReader;
import io.tarmill.store.State;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Writes inputs or outputs as loose files. */
public final class Export {
    private static final int CLASHES_SHOWN = 20;
    private static final int FILES_IN_A_CHUNK = 256;

    public enum Layout {
        /** {@code <input name>/<output name>} */
        OUTPUTS,
        /** {@code <input name>} */
        INPUTS,
        /** Each output where the program wrote it; a stream as with {@link #OUTPUTS}. */
        AS_WRITTEN
    }

    /** What was written, and the inputs that were left out because they are {@code bad-input}. */
    public record Written(long files, long bytes, long leftOut) {}

    private record Loose(String path, String input, Extent extent) {}

    private interface Step {
        void take(Loose file, PackReader reader) throws IOException;
    }

    private final Job job;
    private final Layout layout;
    private final int[] numbers;
    private final long leftOut;

    public Export(Job job, Layout layout, Predicate<String> only) {
        this.job = job;
        this.layout = layout;
        int[] chosen = (layout == Layout.INPUTS ? job.numbers() : job.numbers(State.DONE))
                .filter(number -> only.test(job.catalog().get(number).name()))
                .toArray();
        numbers = Arrays.stream(chosen)
                .filter(number -> !job.catalog().isBad(number))
                .toArray();
        leftOut = (long) chosen.length - numbers.length;
    }

    /** Writes every file, or none if some would clash. Files that are already there are replaced. */
    public Written to(Storage target) throws IOException {
        refuseClashes(target);
        AtomicLong files = new AtomicLong();
        AtomicLong bytes = new AtomicLong();
        forEachFile((file, reader) -> {
            try (Upload upload = target.replaceLoosely(file.path())) {
                reader.copy(file.extent(), upload);
                upload.commit();
            }
            files.incrementAndGet();
            bytes.addAndGet(file.extent().size());
        });
        return new Written(files.get(), bytes.get(), leftOut);
    }

    private void refuseClashes(Storage target) throws IOException {
        Map<String, String> owners = new ConcurrentHashMap<>();
        Set<String> clashes = Collections.synchronizedSet(new TreeSet<>());
        forEachFile((file, reader) -> {
            String other = owners.putIfAbsent(file.path(), file.input());
            if (other != null) {
                clashes.add(file.path() + " is written for both " + other + " and " + file.input());
            } else if (!target.accepts(file.path()) || ("/" + file.path() + "/").contains("/../")) {
                clashes.add(file.path() + " is not a name that this storage can hold");
            }
        });
        for (String path : owners.keySet()) {
            for (int slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
                if (owners.containsKey(path.substring(0, slash))) {
                    clashes.add(path.substring(0, slash) + " would be both a file and a folder");
                }
            }
        }
        if (!clashes.isEmpty()) {
            throw TarmillException.usage("nothing was exported, because of " + Words.count(clashes.size(), "name")
                    + ":\n"
                    + clashes.stream()
                            .limit(CLASHES_SHOWN)
                            .map(clash -> "  " + Words.printable(clash) + "\n")
                            .collect(Collectors.joining())
                    + (clashes.size() > CLASHES_SHOWN ? "  ...\n" : "")
                    + "Choose files with --only"
                    + (layout == Layout.AS_WRITTEN ? ", or leave out --as-written." : "."));
        }
    }

    private void forEachFile(Step step) throws IOException {
        Chunks.inParallel(
                (numbers.length + FILES_IN_A_CHUNK - 1) / FILES_IN_A_CHUNK,
                job.folder().storage(),
                (chunk, reader) -> {
                    int end = Math.min((chunk + 1) * FILES_IN_A_CHUNK, numbers.length);
                    for (int i = chunk * FILES_IN_A_CHUNK; i < end; i++) {
                        for (Loose file : filesOf(numbers[i], reader)) {
                            step.take(file, reader.members());
                        }
                    }
                });
    }

    private List<Loose> filesOf(int number, ResultReader reader) throws IOException {
        if (layout == Layout.INPUTS) {
            Input input = job.catalog().get(number);
            return List.of(new Loose(input.name(), input.name(), requireNonNull(input.extent())));
        }
        Result result = reader.read(job.outputs(number).orElseThrow());
        return result.outputs().stream()
                .map(part -> new Loose(
                        layout == Layout.AS_WRITTEN && !part.writtenAs().isEmpty()
                                ? part.writtenAs()
                                : result.name() + "/" + part.name(),
                        result.name(),
                        part.extent()))
                .toList();
    }
}
