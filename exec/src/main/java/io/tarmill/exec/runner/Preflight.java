package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Executables;
import io.tarmill.store.fs.RawNames;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Checks made once, so that a mistake in the command is not reported for every file. */
final class Preflight {
    private Preflight() {}

    static void requireProgram(Slot slot, String word) throws IOException, InterruptedException {
        if (slot.shared.container == null) {
            slot.shared.executables.require(word);
        } else {
            String probe = "command -v \"$0\" >/dev/null || [ -x \"$0\" ] || { echo \"$0\" >&2; exit 1; }";
            requireSuccess(slot, List.of("/bin/sh", "-c", probe, word), "cannot find this program in the image: ");
        }
    }

    /** Refuses {@code python3 missing.py}. */
    static void requireScript(LauncherContext shared, List<String> words) {
        String script = Executables.scriptIn(words).orElse("");
        if (script.matches("[^-{$*~][^{$*]*\\.\\w+")
                && !(shared.container != null && script.startsWith("/"))
                && !Files.exists(RawNames.resolve(shared.shipment.directory(), script))) {
            throw new IllegalArgumentException(
                    "cannot find the script " + script + ". Give its path from the current folder.");
        }
    }

    /** Runs a short command among the shipped files, and refuses with its last words if it fails. */
    static void requireSuccess(Slot slot, List<String> argv, String complaint)
            throws IOException, InterruptedException {
        AttemptFindings findings = new AttemptFindings(slot.shared.scratch.space);
        ChildProcess.Sink sink = (stream, bytes, count) -> findings.stderr.write(bytes, 0, count);
        try (ChildProcess child = ChildProcess.start(
                slot.processes, argv, RawNames.text(slot.shared.shipment.directory()), "/dev/null", false)) {
            while (child.pump(50, sink)) {
                slot.shared.throwIfInterrupted();
            }
            child.drain(sink);
            findings.exited(child.status());
        }
        if (findings.failure != null) {
            throw new IllegalArgumentException(complaint + findings.detail);
        }
    }
}
