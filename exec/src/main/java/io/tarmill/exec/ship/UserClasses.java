package io.tarmill.exec.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.SlashPaths;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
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

/** Makes a class loader of the jars, classes and sources that a user has shipped. */
public final class UserClasses {
    private final Class<?> api;
    private final List<Path> path = new ArrayList<>();
    private final List<Path> roots = new ArrayList<>();
    private final Set<Path> sources = new TreeSet<>();

    /** Finds among shipped files the jars, and the class files or sources of these implementations of {@code api}. */
    public UserClasses(Class<?> api, List<String> classNames, List<Path> files) {
        this.api = api;
        files.stream().filter(file -> file.toString().endsWith(".jar")).forEach(path::add);
        for (String name : classNames) {
            String stem = name.replace('.', '/');
            String source = stem.replaceFirst("\\$.*", "") + ".java";
            for (Path file : files) {
                if (file.endsWith(stem + ".class")) {
                    path.add(rootOf(file, name));
                } else if (file.endsWith(SlashPaths.base(source))) {
                    roots.add(rootOf(file, file.endsWith(source) ? name : ""));
                    sources.add(file);
                }
            }
        }
    }

    /** Also takes the classes below a folder, and these further sources. */
    public UserClasses and(Path folder, List<Path> moreSources) {
        path.add(folder);
        roots.add(folder);
        sources.addAll(moreSources);
        return this;
    }

    /** The folder that lies as many levels above a class's file as the class has packages. */
    private static Path rootOf(Path file, String className) {
        return file.resolve("../".repeat(className.split("\\.", -1).length)).normalize();
    }

    private void compile(Path into) throws IOException {
        if (sources.isEmpty()) {
            return;
        }
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new IllegalArgumentException("this Java has no compiler for .java files. Send a jar with --files.");
        }
        // Under spark-submit, tarmill's jar is not on the JVM's class path.
        Path own = Path.of(URI.create(
                api.getProtectionDomain().getCodeSource().getLocation().toString()));
        List<String> options = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8"));
        options.addAll(List.of("-d", Files.createDirectories(into).toString(), "-sourcepath", joined(roots)));
        List<Path> visible = Stream.concat(Stream.of(own), path.stream()).toList();
        options.addAll(List.of("-cp", joined(visible) + ":" + System.getProperty("java.class.path")));
        sources.forEach(source -> options.add(source.toString()));
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        if (javac.run(null, said, said, options.toArray(String[]::new)) != 0) {
            throw new IllegalArgumentException(said.toString(UTF_8)
                    .replaceAll("(?m)^/.*?([^/]+\\.java:)", "$1")
                    .strip());
        }
        path.add(0, into);
    }

    /**
     * Compiles the sources into a folder. The loader looks on the class path first, and then there.
     *
     * @throws IllegalArgumentException with what the compiler said
     */
    public URLClassLoader loader(Path compiled) throws IOException {
        compile(compiled);
        List<URL> urls = new ArrayList<>();
        for (Path entry : path) {
            urls.add(entry.toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), classPath());
    }

    /** It has the caller's classes, and those of Spark's {@code --jars}. */
    private static ClassLoader classPath() {
        return requireNonNullElse(Thread.currentThread().getContextClassLoader(), UserClasses.class.getClassLoader());
    }

    private static String joined(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(":"));
    }
}
