package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.aggregate.io.ContentKeys;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.FileDigests;
import io.tarmill.exec.ship.NamedPaths;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.workspace.JobFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;

/** Stores the files that {@code command:} and {@code class:} reducers need, where every executor can read them. */
final class ReducerShipment {
    private static final String PREFIX = "reducers-";

    private ReducerShipment() {}

    /** Returns the workspace path of the shipment, which changes with its content; or nothing if none is needed. */
    static String store(JobFolder folder, JobSpec.Shipping shipping, SortedMap<String, String> reducers)
            throws IOException {
        List<String> own = reducers.values().stream()
                .filter(how -> !Reducers.isBuiltIn(how))
                .toList();
        if (own.isEmpty()) {
            return "";
        }
        Storage storage = folder.storage();
        String latest = folder.shipment(PREFIX + ContentKeys.of(own) + ".latest");
        String known = storage.stat(latest).isPresent() ? new String(storage.readAll(latest), UTF_8) : "";
        if (!Files.isDirectory(Path.of(shipping.directory())) && known.matches("\\p{XDigit}+")) {
            return folder.shipment(PREFIX + known);
        }
        Shipment shipment = gather(own, shipping);
        String path = folder.shipment(PREFIX + shipment.version());
        shipment.store(storage, path);
        if (!known.equals(shipment.version())) {
            storage.replace(latest, shipment.version().getBytes(UTF_8));
        }
        return path;
    }

    /** Stands for the files that commands name by absolute paths. */
    static List<String> unshippedFiles(SortedMap<String, String> reducers) throws IOException {
        List<String> digests = new ArrayList<>();
        for (String how : reducers.values()) {
            if (how.startsWith(Reducers.COMMAND)) {
                Program line = Program.of(Recipe.Kind.SHELL, ": ; " + how.substring(Reducers.COMMAND.length()));
                for (String path : NamedPaths.in(line)) {
                    digests.add(new FileDigests(path, false).after(null).digest());
                }
            }
        }
        return digests;
    }

    private static Shipment gather(List<String> reducers, JobSpec.Shipping shipping) throws IOException {
        Path directory = Path.of(shipping.directory());
        List<String> lines = new ArrayList<>(List.of(":"));
        List<String> files = new ArrayList<>(shipping.files());
        try {
            for (String how : reducers) {
                if (how.startsWith(Reducers.COMMAND)) {
                    lines.add(how.substring(Reducers.COMMAND.length()));
                } else {
                    // A reducer's class is found beside the user as a processor's is.
                    Program asProcessor = Program.of(Recipe.Kind.PROCESSOR, how.substring(Reducers.CLASS.length()));
                    Shipment.of(asProcessor, List.of(), List.of(), directory)
                            .items()
                            .forEach(item -> files.add(item.path()));
                }
            }
            return Shipment.of(
                    Program.of(Recipe.Kind.SHELL, String.join("\n", lines)), files, shipping.archives(), directory);
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage("cannot gather the reducers' files in " + directory + ": " + e.getMessage());
        }
    }
}
