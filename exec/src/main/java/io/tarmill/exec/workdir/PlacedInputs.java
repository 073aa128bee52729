package io.tarmill.exec.workdir;

import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.program.CallUnit;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** The inputs of an attempt as they were put into its directory, to tell afterwards which it has changed. */
final class PlacedInputs {
    /** {@code input} is absent for a file within one that is a folder. */
    private record Placed(String name, CallUnit.@Nullable Member input, Path path, FileStatus status) {}

    private final List<Placed> placed = new ArrayList<>();
    private final List<String> inFolders = new ArrayList<>();

    void add(CallUnit.Member input, Path path) throws IOException {
        if (input.attributes().folder()) {
            Trees.walk(path, input.name(), (name, file) -> {
                placed.add(new Placed(name, null, file, FileStatus.of(file)));
                inFolders.add(name);
            });
        } else {
            placed.add(new Placed(input.name(), input, path, FileStatus.of(path)));
        }
    }

    List<String> inFolders() {
        return inFolders;
    }

    /** The names of those that were written anew. {@code now} has the status of each file that is there. */
    Set<String> changed(Map<String, FileStatus> now) throws IOException {
        Set<String> changed = new HashSet<>();
        for (Placed each : placed) {
            FileStatus status = now.get(each.name());
            // A program may put the time back, and a new link or mode changes no byte.
            if (status != null
                    && (status.isRewrittenSince(each.status())
                            || (status.changed() != each.status().changed()
                                    && each.input() != null
                                    && hasOtherBytes(each.input(), each.path())))) {
                changed.add(each.name());
            }
        }
        return changed;
    }

    private static boolean hasOtherBytes(CallUnit.Member input, Path path) throws IOException {
        CheckedOutputStream before = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        CheckedOutputStream now = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        input.bytes().accept(before);
        Files.copy(path, now);
        return before.getChecksum().getValue() != now.getChecksum().getValue();
    }
}
