package io.tarmill.pipeline.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.FileDigests;
import io.tarmill.exec.ship.NamedPaths;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.job.Dependencies;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Software;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a result depends on besides its unit's inputs: the recipe, the shipped files, the files that the recipe
 * names by absolute paths, and those of {@code --depends}. Versions are compared within one job only.
 *
 * <p>A named file adds nothing while it is as the job first saw it. So the results of a job that is older than this
 * record keep their version.
 *
 * @param named the absolute paths that the program names now
 */
record ProgramVersion(String id, Dependencies dependencies, Set<String> named) {
    /** Set by the Python package, to a file that holds a JSON array. It is no part of the interface. */
    private static final String PICKLED_PATHS = "TARMILL_INTERNAL_PICKLED_PATHS";

    private static final int MOST_CHECKSUMS = 200;
    private static final int CHANGES_NAMED = 3;

    /** Reads what has been touched since the job was {@code stored}. {@code program} holds no credentials. */
    static ProgramVersion of(Program program, Shipment shipment, ProcessRequest asked, @Nullable JobSpec stored)
            throws IOException {
        Dependencies before =
                stored == null ? Dependencies.NONE : stored.shipping().dependencies();
        JobSpec.UnshippedScript script =
                stored == null ? null : stored.shipping().script();
        StringBuilder identity = new StringBuilder(Json.line(program.recipe()) + shipment.version());
        identity.append(script == null || script.latest().equals(script.first()) ? "" : script.latest());

        List<String> pickled = asked.namesProgram() ? pickledPaths() : before.pickled();
        Map<String, Dependencies.File> named = new TreeMap<>(before.named());
        named.replaceAll(
                (path, file) -> file.use() == Dependencies.Use.CHANGED ? file.with(Dependencies.Use.SUSPECT) : file);
        if (stored != null
                && !stored.recipe().words().equals(program.recipe().words())
                && asked.reopening().redoesAll()) {
            // Another program may read what the last one wrote.
            named.replaceAll((path, file) -> file.with(Dependencies.Use.READ));
        }
        NavigableSet<String> paths = NamedPaths.in(program);
        paths.addAll(pickled);
        for (String path : paths) {
            Dependencies.File known = named.get(path);
            Dependencies.File file = now(path, known);
            if (known == null && script != null && path.equals(shipment.unshippedScript()) && isEdited(path, script)) {
                file = file.firstSeenAs(script.latest());
            }
            named.put(path, file);
            if (!file.digest().equals(file.first()) || file.changesInUse() > 0) {
                identity.append(Json.line(List.of(path, file.digest(), file.changesInUse())));
            }
        }

        Map<String, Dependencies.File> declared = new TreeMap<>();
        for (String path : asked.shipping().depends()) {
            declared.put(
                    path,
                    new FileDigests(path, true)
                            .after(before.declared().get(path))
                            .with(Dependencies.Use.READ));
        }
        declared.values().forEach(file -> identity.append(Json.line(List.of(file.digest(), file.changesInUse()))));

        Map<String, String> shipped = new TreeMap<>();
        shipment.checksums().entrySet().stream()
                .limit(MOST_CHECKSUMS)
                .forEach(file -> shipped.put(file.getKey(), file.getValue()));
        String id = UUID.nameUUIDFromBytes(identity.toString().getBytes(UTF_8)).toString();
        return new ProgramVersion(
                id.replace("-", "").substring(0, 12), new Dependencies(shipped, named, declared, pickled), paths);
    }

    private static Dependencies.File now(String path, Dependencies.@Nullable File known) throws IOException {
        FileDigests file = new FileDigests(path, false);
        if (known == null || (known.use() != Dependencies.Use.WRITTEN && known.use() != Dependencies.Use.CREATED)) {
            return file.after(known);
        }
        boolean replaced = known.use() == Dependencies.Use.CREATED
                && !file.stamp().equals(known.stamp())
                && !file.couldBeLogOf(known);
        return replaced ? file.after(known).with(Dependencies.Use.SUSPECT) : known;
    }

    /** Such as "analyse.py and --arg k have changed". */
    static String whatChanged(JobSpec before, JobSpec now) {
        if (before.shipping().version().equals(now.shipping().version())) {
            return "some results are of another version of the program, or of files that were renamed";
        }
        Dependencies old = before.shipping().dependencies();
        Dependencies present = now.shipping().dependencies();
        Function<Dependencies.File, Object> content = file -> List.of(file.digest(), file.changesInUse());
        List<String> changes = Stream.of(
                        Stream.of("the command")
                                .filter(words -> !before.recipe()
                                        .words()
                                        .equals(now.recipe().words())),
                        Stream.of("--setup")
                                .filter(option -> !before.recipe()
                                        .setup()
                                        .equals(now.recipe().setup())),
                        Stream.of("--container")
                                .filter(option -> !before.recipe()
                                        .container()
                                        .equals(now.recipe().container())),
                        Software.differing(
                                        before.shipping().software().now(),
                                        now.shipping().software().now())
                                .stream()
                                .filter(name -> before.recipe()
                                                .words()
                                                .equals(now.recipe().words())
                                        && before.shipping().software().now().containsKey(name)),
                        differing(before.recipe().args(), now.recipe().args(), value -> value)
                                .map(name -> "--arg " + name),
                        differing(before.recipe().env(), now.recipe().env(), value -> value)
                                .map(name -> "--env " + name),
                        differing(old.shipped(), present.shipped(), sum -> sum)
                                .filter(path -> !old.shipped().isEmpty()),
                        differing(old.named(), present.named(), content).filter(old.named()::containsKey),
                        differing(old.declared(), present.declared(), content))
                .flatMap(some -> some)
                .distinct()
                .toList();
        if (changes.size() < 2) {
            return (changes.isEmpty() ? "the program" : changes.get(0)) + " has changed";
        }
        int named = Math.min(changes.size() - 1, CHANGES_NAMED);
        return String.join(", ", changes.subList(0, named)) + " and "
                + (changes.size() == named + 1 ? changes.get(named) : (changes.size() - named) + " more")
                + " have changed";
    }

    private static List<String> pickledPaths() throws IOException {
        String list = requireNonNullElse(System.getenv(PICKLED_PATHS), "");
        return list.isEmpty() ? List.of() : Json.textsIn(Files.readString(Path.of(list)));
    }

    private static <T> Stream<String> differing(
            Map<String, T> before, Map<String, T> now, Function<T, Object> content) {
        return Stream.concat(before.keySet().stream(), now.keySet().stream())
                .filter(key -> !Optional.ofNullable(before.get(key))
                        .map(content)
                        .equals(Optional.ofNullable(now.get(key)).map(content)));
    }

    private static boolean isEdited(String path, JobSpec.UnshippedScript script) throws IOException {
        Path file = RawNames.resolve(Path.of("/"), path);
        return !Files.isRegularFile(file)
                || !UUID.nameUUIDFromBytes(Files.readAllBytes(file)).toString().equals(script.latest());
    }
}
