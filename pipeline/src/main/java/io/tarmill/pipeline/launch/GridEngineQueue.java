package io.tarmill.pipeline.launch;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SystemUser;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Workers as jobs of Grid Engine. */
final class GridEngineQueue extends BatchQueue {
    // The columns of qstat.
    private static final int NAME = 2;
    private static final int STATE = 4;

    GridEngineQueue(List<String> words, String name, WorkerCommand worker) {
        super(words, name, worker);
        if (isPbs()) {
            throw TarmillException.usage("this qsub is that of PBS or Torque, whose queue --launch cannot follow."
                    + " Leave --launch out, keep --pool, and start each worker like this:\n  echo "
                    + ShellWords.inQuotes("exec " + ShellWords.join(worker.plainWords()))
                    + " | qsub -V -l walltime=4:00:00");
        }
        refuseOptions("-(t|sync|b)");
    }

    /** PBS answers with {@code pbs_version = 2022.1}, and Torque with {@code Version: 6.1}. Grid Engine refuses. */
    private boolean isPbs() {
        String said;
        try {
            said = ask("qstat", List.of("--version"));
        } catch (IOException e) {
            said = String.valueOf(e.getMessage());
        }
        return said.matches("(?is)\\s*(pbs_)?version\\s*[:=].*");
    }

    /** With {@code -notify} a worker is warned before it is deleted, and hands its work back. */
    @Override
    public String start() throws IOException {
        return submit(
                List.of(),
                List.of(
                        "-terse",
                        "-V",
                        "-notify",
                        "-r",
                        "n",
                        "-S",
                        "/bin/sh",
                        "-N",
                        name,
                        "-j",
                        "y",
                        "-o",
                        log("$JOB_ID").toString()));
    }

    @Override
    public Map<String, Standing> poll(Consumer<String> hopeless) throws IOException {
        Map<String, Standing> jobs = new HashMap<>();
        for (String line :
                ask("qstat", List.of("-u", SystemUser.name())).lines().toList()) {
            String[] fields = line.strip().split(" +", -1);
            if (fields.length <= STATE || !fields[NAME].equals(name)) {
                continue;
            }
            if (fields[STATE].contains("E")) {
                String reason = ask("qstat", List.of("-j", fields[0]))
                        .lines()
                        .filter(said -> said.startsWith("error reason"))
                        .findFirst()
                        .orElse("it is in an error state");
                cancel(List.of(fields[0]));
                hopeless.accept("job " + fields[0] + ": " + reason);
            } else {
                jobs.put(fields[0], fields[STATE].contains("q") ? Standing.QUEUED : Standing.RUNNING);
            }
        }
        return jobs;
    }

    @Override
    public void cancel(Collection<String> ids) throws IOException {
        ask("qdel", List.copyOf(ids));
    }
}
