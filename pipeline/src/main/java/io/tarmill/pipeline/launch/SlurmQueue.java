package io.tarmill.pipeline.launch;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SystemUser;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Workers as jobs of Slurm. */
final class SlurmQueue extends BatchQueue {
    /** The reasons for waiting that no time cures. InvalidAccount can pass, and a partition's limits can be lifted. */
    private static final Pattern NEVER = Pattern.compile("BadConstraints|InvalidQOS|.*PerJob.*|launch failed.*");

    private static final Pattern DOUBTFUL = Pattern.compile("Partition(TimeLimit|NodeLimit|Config)|InvalidAccount");
    private static final Pattern CLUSTERS = Pattern.compile("(?:-M|--clusters?(?:=|$))(.*)");

    private final String clusters;
    private final Consumer<String> notes;
    private final Set<String> doubts = new HashSet<>();

    SlurmQueue(List<String> words, String name, WorkerCommand worker, Consumer<String> notes) {
        super(words, name, worker);
        this.notes = notes;
        refuseOptions("-[aW].*|--(array|wait|wrap)(=.*)?");
        String chosen =
                System.getenv().getOrDefault("SBATCH_CLUSTERS", System.getenv().getOrDefault("SLURM_CLUSTERS", ""));
        for (int at = 1; at < words.size(); at++) {
            Matcher option = CLUSTERS.matcher(words.get(at));
            if (option.matches()) {
                chosen = option.group(1).isEmpty() && at + 1 < words.size() ? words.get(at + 1) : option.group(1);
            }
        }
        clusters = chosen;
        if (clusters.contains(",") || clusters.equals("all")) {
            throw TarmillException.usage("job ids are not unique among the clusters " + clusters
                    + ". Give each cluster a --launch of its own, as in --launch 'sbatch -M NAME'.");
        }
    }

    @Override
    List<String> cluster() {
        return clusters.isEmpty() ? List.of() : List.of("--clusters=" + clusters);
    }

    @Override
    public String start() throws IOException {
        return submit(
                List.of("--nodes=1"),
                List.of(
                        "--parsable",
                        "--no-requeue",
                        "--job-name=" + name,
                        "--output=" + log("%j"),
                        "--error=" + log("%j")));
    }

    @Override
    public Map<String, Standing> poll(Consumer<String> hopeless) throws IOException {
        Map<String, Standing> jobs = new HashMap<>();
        String listing = ask(
                "squeue",
                List.of("--noheader", "--all", "--user=" + SystemUser.name(), "--name=" + name, "--format=%i %T %r"));
        for (String line : listing.lines().toList()) {
            String[] fields = line.strip().split(" ", 3);
            if (fields.length < 3 || !fields[0].matches("\\d+")) {
                continue;
            }
            if (fields[1].equals("PENDING") && NEVER.matcher(fields[2]).matches()) {
                cancel(List.of(fields[0]));
                hopeless.accept("job " + fields[0] + " would wait for ever: " + fields[2]);
            } else {
                if (DOUBTFUL.matcher(fields[2]).matches() && doubts.add(fields[2])) {
                    notes.accept("job " + fields[0] + " waits with the reason " + fields[2]
                            + ". It starts only if that passes; else stop the run, and change the options of sbatch");
                }
                jobs.put(fields[0], fields[1].matches("PENDING|CONFIGURING") ? Standing.QUEUED : Standing.RUNNING);
            }
        }
        return jobs;
    }

    @Override
    public void cancel(Collection<String> ids) throws IOException {
        ask("scancel", List.copyOf(ids));
    }
}
