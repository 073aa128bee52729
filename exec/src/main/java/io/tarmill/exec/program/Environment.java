package io.tarmill.exec.program;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Recipe;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The variables that a program gets. */
public final class Environment {
    private static final Pattern REMOVED = Pattern.compile("TARMILL_INTERNAL_.*|TARMILL_USER_LC_ALL|OLDPWD|PWD"
            + "|_SPARK_.*|SPARK_(AUTH_.*|EXECUTOR_.*|LOCAL_DIRS|LOG_URL_.*|USER|SCALA_VERSION|ENV_LOADED|JAVA_OPT_\\d+"
            + "|LOCAL_HOSTNAME"
            + "|DRIVER_URL|APPLICATION_ID|YARN_.*|LAUNCH_WITH_SCALA|PREPEND_CLASSES)|HADOOP_TOKEN_FILE_LOCATION"
            + "|_JAVA_SR_SIGNUM|TARMILL_RESUMED|TARMILL_SEED"
            + "|SLURM_(?!CONF$).*|SLURMD_.*|SRUN_.*|PMIX?_(?!MCA_).*|PBS_.*|LSB_.*|PE_HOSTFILE|SGE_(?!ROOT$|CELL$).*");

    /** Grid Engine's other variables have everyday names, so they go only inside one of its jobs. */
    private static final Set<String> GRID_ENGINE =
            Set.of("JOB_ID", "JOB_NAME", "NSLOTS", "NHOSTS", "NQUEUES", "PE", "QUEUE", "ARC", "RESTARTED");

    private static final List<String> THREAD_COUNTS = List.of(
            "OMP_NUM_THREADS",
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "BLIS_NUM_THREADS",
            "NUMEXPR_NUM_THREADS",
            "NUMBA_NUM_THREADS",
            "JULIA_NUM_THREADS",
            "RAYON_NUM_THREADS",
            "VECLIB_MAXIMUM_THREADS");

    /** Binding is off, since every mpirun would choose the same cores. tarmill, not MPI, counts the cores. */
    private static final Map<String, String> MPI = Map.of(
            "OMPI_MCA_hwloc_base_binding_policy", "none",
            "OMPI_MCA_rmaps_base_oversubscribe", "1",
            "PRTE_MCA_hwloc_default_binding_policy", "none",
            "PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe",
            "HYDRA_BINDING", "none",
            "I_MPI_PIN", "0",
            "MV2_ENABLE_AFFINITY", "0");

    private static final Pattern MPIRUN = Pattern.compile("(mpirun|mpiexec|orterun|prterun)(\\..*)?");

    public static final String SEED = "TARMILL_SEED";

    private Environment() {}

    /** The user's own environment: without tarmill's secrets, Spark's additions and the scheduler's allocation. */
    public static Map<String, String> clean(Map<String, String> inherited) {
        Map<String, String> variables = new TreeMap<>(inherited);
        String locale = inherited.get("TARMILL_USER_LC_ALL");
        if (locale != null) {
            variables.compute("LC_ALL", (key, ours) -> locale.isEmpty() ? null : locale);
        }
        if (inherited.containsKey("SGE_ROOT") && inherited.containsKey("JOB_ID")) {
            variables.keySet().removeAll(GRID_ENGINE);
        }
        variables.keySet().removeIf(key -> REMOVED.matcher(key).matches());
        return variables;
    }

    /** What all slots share, in the form of {@code Libc#rawEnvironment}. */
    public static Map<String, String> shared(Map<String, String> rawInherited, Program program, List<Path> bins) {
        Map<String, String> variables = clean(rawInherited);
        boolean mpi = program.plainWords().stream()
                .anyMatch(word -> MPIRUN.matcher(SlashPaths.base(word)).matches());
        String threads = Integer.toString(mpi ? 1 : program.cpusPerFile());
        // An inherited count was meant for the whole machine or allocation, not for one of many slots.
        THREAD_COUNTS.forEach(key -> variables.put(key, threads));
        variables.putAll(MPI);
        variables.put("TARMILL_CPUS", Integer.toString(program.cpusPerFile()));
        if (program.recipe().kind() == Recipe.Kind.PYTHON) {
            variables.put(
                    "TARMILL_INTERNAL_CALLING",
                    raw(Json.line(Map.of(
                            "inMemory",
                            program.recipe().inMemory(),
                            "returns",
                            program.recipe().returns(),
                            "batch",
                            program.batch() > 0,
                            "params",
                            program.parameters(),
                            "concurrency",
                            program.concurrency()))));
        }
        if (!program.recipe().args().isEmpty()) {
            // Every user of a machine can read a command line.
            variables.put("TARMILL_INTERNAL_KEYWORDS", raw(keywords(program)));
        }
        program.recipe().env().forEach((key, value) -> variables.put(raw(key), raw(value)));
        if (!program.recipe().env().containsKey("PATH")) {
            StringBuilder path = new StringBuilder();
            bins.forEach(bin -> path.append(raw(RawNames.text(bin))).append(':'));
            variables.put("PATH", path + variables.getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin"));
        }
        return variables;
    }

    /** Adds a slot's own variables, except those that {@code --env} sets. */
    public static Map<String, String> ofSlot(Map<String, String> shared, Program program, Map<String, String> own) {
        Map<String, String> variables = new TreeMap<>(shared);
        own.forEach((key, value) -> {
            if (!program.recipe().env().containsKey(key)) {
                variables.put(key, raw(value));
            }
        });
        return variables;
    }

    /** Those of a Python function, as a JSON object. */
    public static String keywords(Program program) {
        return Json.object(program.recipe().args());
    }

    public static String text(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }

    private static String raw(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
