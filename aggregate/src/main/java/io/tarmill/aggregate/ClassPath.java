package io.tarmill.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.apache.commons.io.FileUtils;

/** Where to look for the classes of reducers in an unpacked shipment. */
final class ClassPath {
    private ClassPath() {}

    /** The jars, and the folders that hold the named classes. Those that come as source are compiled first. */
    static List<Path> of(Path shipped, Path compiled, List<String> classNames) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(shipped)) {
            files = all.filter(Files::isRegularFile).sorted().toList();
        }
        List<Path> path = new ArrayList<>(
                files.stream().filter(file -> file.toString().endsWith(".jar")).toList());
        List<Path> sourceRoots = new ArrayList<>();
        Set<String> sources = new TreeSet<>();
        for (String name : classNames) {
            String stem = name.replace('.', '/');
            String source = stem.replaceFirst("\\$.*", "") + ".java";
            for (Path file : files) {
                if (file.endsWith(stem + ".class")) {
                    path.add(root(file, stem));
                } else if (file.endsWith(source.substring(source.lastIndexOf('/') + 1))) {
                    sourceRoots.add(root(file, file.endsWith(source) ? stem : ""));
                    sources.add(file.toString());
                }
            }
        }
        if (!sources.isEmpty()) {
            compile(sources, sourceRoots, path, Files.createDirectories(compiled), classNames.get(0));
            path.add(0, compiled);
        }
        return path;
    }

    /** The folder above as many others as the class has packages. */
    private static Path root(Path file, String stem) {
        return file.resolve("../".repeat(stem.split("/", -1).length)).normalize();
    }

    private static void compile(Set<String> sources, List<Path> roots, List<Path> libraries, Path into, String name)
            throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new ReducerFault(
                    Reducers.CLASS + name, "is source code, and this Java has no compiler; send a jar with --files");
        }
        List<Path> known = new ArrayList<>(libraries);
        known.add(FileUtils.toFile(
                        Reducer.class.getProtectionDomain().getCodeSource().getLocation())
                .toPath());
        List<String> options = new ArrayList<>(List.of("-d", into.toString(), "-encoding", "UTF-8", "-proc:none"));
        options.addAll(List.of("-sourcepath", joined(roots)));
        options.addAll(List.of("-classpath", joined(known) + ":" + System.getProperty("java.class.path")));
        options.addAll(sources);
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        if (javac.run(null, errors, errors, options.toArray(String[]::new)) != 0) {
            String first = errors.toString(UTF_8)
                    .lines()
                    .filter(line -> line.contains("error"))
                    .findFirst()
                    .orElse("");
            throw new ReducerFault(
                    Reducers.CLASS + name, "does not compile: " + first.replaceFirst("^/.*?([^/]+\\.java:)", "$1"));
        }
    }

    private static String joined(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(":"));
    }
}
