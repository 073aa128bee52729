package io.tarmill.exec;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** Checks made once, so that a mistake in the command is not reported for every file. */
final class Preflight {
    private static final Pattern INTERPRETER =
            Pattern.compile("python[\\d.]*|(ba|da|z)?sh|perl|ruby|node|Rscript|julia");

    private Preflight() {}

    /** Refuses {@code python3 missing.py}. */
    static void requireScript(Site site, List<String> words) {
        if (words.size() < 2
                || !INTERPRETER.matcher(RawPaths.base(words.get(0))).matches()) {
            return;
        }
        String script = words.get(1);
        if (script.matches("[^-{$*~][^{$*]*\\.\\w+")
                && !Files.exists(RawPaths.resolve(site.cargo.directory(), script))) {
            throw new IllegalArgumentException(
                    "cannot find the script " + script + ". Give its path from the current folder.");
        }
    }

    /** Runs a short command among the shipped files, and refuses with its last words if it fails. */
    static void requireSuccess(Slot slot, List<String> argv, String complaint)
            throws IOException, InterruptedException {
        Ending ending = new Ending();
        Child.Sink sink = (stream, bytes, count) -> ending.stderr.write(bytes, 0, count);
        try (Child child = Child.start(slot, argv, RawPaths.text(slot.site.cargo.directory()), "/dev/null", false)) {
            while (child.pump(50, sink)) {
                slot.site.throwIfInterrupted();
            }
            child.drain(sink);
            ending.exited(child.status());
        } catch (Spawner.Refused e) {
            throw e.asFault();
        }
        if (ending.failure != null) {
            throw new IllegalArgumentException(complaint + ending.detail);
        }
    }
}
