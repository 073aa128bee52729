package io.tarmill.exec.os;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a process tree had open for writing at one moment.
 *
 * @param millis that moment, since 1970
 * @param handledBelow whether a process other than the first had a handler for the stop signal
 */
public record OpenFiles(long millis, Set<String> paths, boolean handledBelow) {
    /** For a tree that was never looked at, so that any change is a recent one. */
    public static final OpenFiles UNKNOWN = new OpenFiles(0, Set.of(), false);

    public static OpenFiles of(List<ProcessTable.Row> tree, int leader, int stopSignal) {
        return new OpenFiles(
                System.currentTimeMillis(),
                tree.stream()
                        .flatMap(row -> ProcessTable.openForWriting(row.pid()).stream())
                        .collect(Collectors.toSet()),
                tree.stream().anyMatch(row -> row.pid() != leader && ProcessTable.catches(row.pid(), stopSignal)));
    }
}
