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

/** The inputs of an attempt as they were put into its directory, to tell afterwards which it has changed. */
final class PlacedInputs {
    private record Placed(CallUnit.Member input, Path path, FileStatus status) {}

    private final List<Placed> placed = new ArrayList<>();

    void add(CallUnit.Member input, Path path) throws IOException {
        placed.add(new Placed(input, path, FileStatus.of(path)));
    }

    /** The names of those that were written anew. {@code now} has the status of each file that is there. */
    Set<String> changed(Map<String, FileStatus> now) throws IOException {
        Set<String> changed = new HashSet<>();
        for (Placed each : placed) {
            FileStatus status = now.get(each.input().name());
            // A program may put the time back, and a new link or mode changes no byte.
            if (status != null
                    && (status.isRewrittenSince(each.status())
                            || (status.changed() != each.status().changed() && hasOtherBytes(each)))) {
                changed.add(each.input().name());
            }
        }
        return changed;
    }

    private static boolean hasOtherBytes(Placed placed) throws IOException {
        CheckedOutputStream before = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        CheckedOutputStream now = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        placed.input().bytes().accept(before);
        Files.copy(placed.path(), now);
        return before.getChecksum().getValue() != now.getChecksum().getValue();
    }
}
