package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Place;
import io.tarmill.tables.OutputFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.function.IOConsumer;

/** What a built-in reducer makes of some outputs, named f1, f2 and so on, without Spark or a workspace. */
record Reduction(String aggregate) {
    static Reduction of(String how, Path scratch, String... outputs) throws IOException {
        return of(
                how,
                scratch,
                Arrays.stream(outputs).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new));
    }

    static Reduction of(String how, Path scratch, byte[]... outputs) throws IOException {
        ReducerSetup setup = new ReducerSetup(
                new Place("", Map.of()), "", "", new TreeMap<>(Map.of("x", how)), "", "", "", scratch.toString(), 0);
        return of(setup.foldings().get(0), outputs);
    }

    /** Folds each output as a run of its own, merges, and renders. */
    static Reduction of(Folding folding, byte[]... outputs) throws IOException {
        List<Folding.Partial> partials = new ArrayList<>();

        for (byte[] output : outputs) {
            try (Folding.Fold fold = folding.start()) {
                String file = "f" + (partials.size() + 1);
                fold.add(new OutputFile(1, file, output.length, new ByteArrayInputStream(output), Map.of()));
                partials.add(partial(fold::save));
            }
        }
        ByteArrayOutputStream aggregate = new ByteArrayOutputStream();
        folding.render(List.of(partial(out -> folding.merge(partials, out))), aggregate);
        return new Reduction(aggregate.toString(UTF_8));
    }

    static Folding.Partial partial(IOConsumer<OutputStream> content) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        content.accept(out);
        return () -> new ByteArrayInputStream(out.toByteArray());
    }
}
