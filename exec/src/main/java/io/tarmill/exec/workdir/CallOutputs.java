package io.tarmill.exec.workdir;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.program.PathPattern;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.job.Cause;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Divides what one call wrote among its units. It fails as a whole if any of them lacks an output. */
public final class CallOutputs {
    private final List<OutputMatcher> matchers = new ArrayList<>();
    private final Set<String> inputs = new HashSet<>();

    private final Program program;
    private final Placeholders call;

    public CallOutputs(Program program, Placeholders call) {
        this.program = program;
        this.call = call;
        for (int i = 0; i < call.input().units().size(); i++) {
            matchers.add(new OutputMatcher(program, call.only(i)));
        }
        call.input().members().forEach(file -> inputs.add(file.name()));
    }

    /** The folders to make beforehand. */
    public List<String> folders() {
        Set<String> folders = new LinkedHashSet<>();
        matchers.forEach(matcher -> folders.addAll(matcher.folders()));
        return List.copyOf(folders);
    }

    /** Those of one of its units. */
    public List<String> folders(int unit) {
        return matchers.get(unit).folders();
    }

    public boolean areDeclared() {
        return !program.keepsEverything();
    }

    /** Whether a file at this path would be an output. */
    public boolean isKept(String path) {
        return program.keepsEverything() || matchers.stream().anyMatch(matcher -> matcher.isDeclared(path));
    }

    /**
     * The outputs of each unit; or none, with the failure noted. The files are keyed by their paths in the directory,
     * if the call has one.
     */
    public List<List<AttemptOutput>> gather(
            Map<String, AttemptOutput> files,
            @Nullable WorkDir directory,
            @Nullable Spool stdout,
            AttemptFindings findings)
            throws IOException {
        Set<String> changedInputs = directory == null ? Set.of() : directory.changedInputs();
        inputs.addAll(directory == null ? List.of() : directory.filesOfInputFolders());
        Set<String> untouched = changedInputs.isEmpty() ? inputs : new HashSet<>(inputs);
        untouched.removeAll(changedInputs);
        List<List<AttemptOutput>> outputs = new ArrayList<>();
        Map<String, Integer> owners = new HashMap<>();
        for (int i = 0; i < matchers.size() && findings.failure == null; i++) {
            outputs.add(matchers.get(i)
                    .gather(
                            files,
                            directory,
                            program.keepsEverything() ? untouched : inputs,
                            stdout,
                            findings.results.getOrDefault(i, List.of()),
                            findings));
            for (AttemptOutput output : outputs.get(i)) {
                Integer owner = output.path() == null ? null : owners.put(output.path(), i);
                if (owner != null && owner != i) {
                    findings.fail(Cause.MISSING_OUTPUT, output.path() + " fits the patterns of two files in the batch");
                }
            }
        }
        for (String path : files.keySet()) {
            if (findings.failure == null
                    && !owners.containsKey(path)
                    && !untouched.contains(path)
                    && (findings.unkept.isEmpty() || path.compareTo(findings.unkept) < 0)
                    && !isCheckpoint(path)) {
                findings.unkept = path;
            }
        }
        return findings.failure == null ? outputs : List.of();
    }

    private boolean isCheckpoint(String path) {
        return program.checkpointing().patterns().stream()
                .anyMatch(pattern -> PathPattern.of(pattern, call).covers(path));
    }
}
