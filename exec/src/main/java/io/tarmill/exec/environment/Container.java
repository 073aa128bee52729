package io.tarmill.exec.environment;

import static java.util.Objects.requireNonNullElse;

import com.sun.security.auth.module.UnixSystem;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.os.Spawner;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.NamedPaths;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How this machine starts the container of {@code --container}. */
public final class Container {
    private static final List<String> ENGINES = List.of("apptainer", "singularity", "podman", "docker");
    private static final Duration TO_START = Duration.ofMinutes(15);
    private static final OncePerRun<Prepared> LATEST = new OncePerRun<>();

    /** Those of the user's shell or of a setup that mean nothing in an image. */
    private static final Pattern OF_THE_HOST = Pattern.compile("\\w*PATH|LD_PRELOAD|HOME|SHELL|SHLVL|ENV|BASH_ENV|_");

    private final Program program;
    private final String engine;
    private final HostCommands host;
    private final List<String> scratch;
    private final Prepared prepared;

    /** {@code shown} are the paths of this machine that the program names, and that it finds there. */
    private record Prepared(ContainerImage image, List<String> shown) {}

    /** Fetches the image, if it is not here yet. */
    public Container(Program program, HostCommands host, Scratch folders) throws IOException {
        this.program = program;
        this.host = host;
        scratch = Stream.of(folders.disk, folders.sharedMemory)
                .distinct()
                .map(RawNames::text)
                .toList();
        String image = program.recipe().container();
        List<String> able = image.startsWith("/") ? ENGINES.subList(0, 2) : ENGINES;
        engine = able.stream()
                .filter(name -> host.executables().find(name).startsWith("/"))
                .findFirst()
                .orElseThrow(() -> new MachineFault("--container " + image + " needs one of " + String.join(", ", able)
                        + ", and " + ThisHost.NAME + " has none on its PATH. Install one, or load it with --setup."));
        prepared = LATEST.get(program, () -> {
            ContainerImage found = takesFiles()
                    ? ContainerImage.asFile(engine, image, host)
                    : ContainerImage.inEngine(engine, image, host);
            return new Prepared(found, shownPaths(found));
        });
    }

    /**
     * The variables that a program takes into an image: those that a setup has changed, and no others of the user's.
     */
    public static Map<String, String> inherited(Map<String, String> before, Map<String, String> afterSetup) {
        Map<String, String> variables = new HashMap<>(afterSetup);
        variables
                .entrySet()
                .removeIf(variable -> variable.getValue().equals(before.get(variable.getKey()))
                        || OF_THE_HOST.matcher(variable.getKey()).matches()
                        || !ShellWords.isVariable(variable.getKey()));
        variables.put("PATH", "");
        return variables;
    }

    /** As {@link Software} records it. */
    public Map<String, String> software() {
        return Map.of("the image", prepared.image().digest());
    }

    /** Those of the engine's own process, as for {@link Spawner}. */
    public Map<String, String> hostVariables() {
        return host.variables();
    }

    /** What the engine's own process is started with. */
    public ChildProcess.Context context(int slot) {
        return new ChildProcess.Context(host.executables(), new Spawner(host.variables()), host.watchdog(), slot);
    }

    /** The command that runs {@code /bin/sh} in it with these arguments. */
    public List<String> shell(Gpus gpus, boolean terminal, String... arguments) {
        return shell(prepared.image(), prepared.shown(), gpus, terminal, List.of(arguments));
    }

    /**
     * The shell code that gives a slot's programs their variables, and a home. {@code raw} is as for {@link Spawner}.
     */
    public String exports(Map<String, String> raw, Path home) {
        StringBuilder code = new StringBuilder("export HOME=" + ShellWords.quote(RawNames.text(home)) + "\n");
        raw.forEach((name, value) -> code.append("export ")
                .append(name)
                .append('=')
                .append(ShellWords.inQuotes(Environment.text(value)))
                .append(name.equals("PATH") && !program.recipe().env().containsKey(name) ? "\"$PATH\"\n" : "\n"));
        return code.toString();
    }

    /** What a user would put in front of a command, to run it so in the current folder. */
    public String byHand() {
        List<String> words = new ArrayList<>(
                takesFiles()
                        ? List.of(engine, "exec", "--cleanenv", "--no-home")
                        : List.of(engine, "run", "--rm", "-i", "--entrypoint="));
        prepared.shown().forEach(path -> words.addAll(bind(path)));
        return ShellWords.join(words) + (takesFiles() ? " -B \"$PWD\" " : " -v \"$PWD:$PWD\" -w \"$PWD\" ")
                + ShellWords.quote(prepared.image().location()) + " ";
    }

    private boolean takesFiles() {
        return ENGINES.indexOf(engine) < 2;
    }

    /** It shares this machine's processes, so that they are watched and signalled as any other program's are. */
    private List<String> shell(
            ContainerImage image, List<String> shown, Gpus gpus, boolean terminal, List<String> arguments) {
        List<String> words = new ArrayList<>(List.of(host.executables().find(engine)));
        boolean cards = program.gpusPerFile() > 0 && !gpus.devices().isEmpty();
        if (takesFiles()) {
            words.addAll(List.of("--quiet", "exec", "--cleanenv", "--no-home", "--pwd", scratch.get(0)));
            words.addAll(cards ? List.of(gpus.amd() ? "--rocm" : "--nv") : List.of());
        } else {
            words.addAll(List.of(
                    "run",
                    "--rm",
                    "--pid=host",
                    "--ipc=host",
                    "--network=host",
                    "--security-opt=label=disable",
                    "--entrypoint=/bin/sh"));
            words.addAll(terminal ? List.of(Libc.isatty(0) == 0 ? "-i" : "-it") : List.of());
            words.addAll(user());
            words.addAll(
                    !cards
                            ? List.of()
                            : gpus.amd()
                                    ? List.of("--device=/dev/kfd", "--device=/dev/dri")
                                    : List.of(engine.equals("podman") ? "--device=nvidia.com/gpu=all" : "--gpus=all"));
        }
        Stream.concat(shown.stream(), scratch.stream()).forEach(path -> words.addAll(bind(path)));
        words.add(image.location());
        words.addAll(takesFiles() ? List.of("/bin/sh") : List.of());
        words.addAll(arguments);
        return words;
    }

    /** So that outputs belong to the user. */
    private List<String> user() {
        UnixSystem self = new UnixSystem();
        String ids = "--user=" + self.getUid() + ":" + self.getGid();
        if (engine.equals("podman")) {
            return self.getUid() == 0 ? List.of(ids) : List.of(ids, "--userns=keep-id", "--group-add=keep-groups");
        }
        return Stream.concat(
                        Stream.of(ids),
                        Arrays.stream(requireNonNullElse(self.getGroups(), new long[0]))
                                .mapToObj(group -> "--group-add=" + group))
                .toList();
    }

    private List<String> bind(String path) {
        return List.of(takesFiles() ? "-B" : "-v", path + ":" + path);
    }

    /**
     * A path that the image has is the image's, as {@code /usr/bin/python3} is. Of another, the whole folder is shown
     * if the image lacks that too, since programs look for an index beside a file.
     */
    private List<String> shownPaths(ContainerImage image) throws IOException {
        Set<String> named = new TreeSet<>(NamedPaths.in(program));
        named.addAll(program.start().depends());
        Set<String> here = new TreeSet<>();
        for (String path : named) {
            Stream.of(SlashPaths.tidy(path), SlashPaths.parent(SlashPaths.tidy(path)))
                    .filter(each -> each.matches("/[^:,\\n]+") && Files.exists(RawNames.resolve(host.folder(), each)))
                    .forEach(here::add);
        }
        if (here.isEmpty()) {
            return List.of();
        }
        List<String> asking =
                new ArrayList<>(List.of("-c", "for path; do [ -e \"$path\" ] || printf '%s\\n' \"$path\"; done", "sh"));
        asking.addAll(here);
        List<String> lacking = host.output("the container", TO_START, shell(image, List.of(), Gpus.NONE, false, asking))
                .lines()
                .filter(here::contains)
                .toList();
        return lacking.stream()
                .filter(path -> lacking.stream().noneMatch(above -> path.startsWith(above + "/")))
                .toList();
    }
}
