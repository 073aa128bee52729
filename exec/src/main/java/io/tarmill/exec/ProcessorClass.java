package io.tarmill.exec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** The user's {@link Processor} class, loaded once from shipped jars, classes and sources, or the class path. */
final class ProcessorClass {
    private final Site site;
    private final String name;
    private @Nullable Constructor<? extends Processor> loaded;

    ProcessorClass(Site site) {
        this.site = site;
        this.name = site.program.words().get(0);
    }

    /** Throws {@link IllegalArgumentException} with the reason if there is no such processor. */
    synchronized Constructor<? extends Processor> constructor() throws IOException {
        if (loaded == null) {
            try {
                Class<?> type = Class.forName(name, false, loader());
                if (!Processor.class.isAssignableFrom(type)) {
                    throw new IllegalArgumentException(name + " does not implement " + Processor.class.getName());
                }
                loaded = type.asSubclass(Processor.class).getConstructor();
            } catch (ClassNotFoundException e) {
                throw new IllegalArgumentException(
                        "cannot find the class " + name + ". Send its jar or its .java file with --files.", e);
            } catch (NoSuchMethodException e) {
                throw new IllegalArgumentException(name + " needs a public constructor without parameters", e);
            } catch (LinkageError e) {
                throw new IllegalArgumentException("cannot load the class " + name + ": " + e, e);
            }
        }
        return loaded;
    }

    private ClassLoader loader() throws IOException {
        List<Path> path = new ArrayList<>(site.cargo.filesEndingIn(".jar"));
        path.add(site.cargo.directory());
        // A shipped folder of classes has its root as many levels up as the class has packages.
        for (Path file : site.cargo.filesEndingIn(name.replace('.', '/') + ".class")) {
            path.add(file.resolve("../".repeat(name.split("\\.", -1).length)).normalize());
        }
        List<Path> sources = site.cargo.filesEndingIn(".java");
        if (!sources.isEmpty()) {
            path.add(0, compile(sources, path));
        }
        List<URL> urls = new ArrayList<>();
        for (Path entry : path) {
            urls.add(entry.toUri().toURL());
        }
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return new URLClassLoader(
                urls.toArray(URL[]::new), context != null ? context : Processor.class.getClassLoader());
    }

    private Path compile(List<Path> sources, List<Path> libraries) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new IllegalArgumentException("this Java has no compiler for .java files. Send a jar with --files.");
        }
        Path classes = Files.createDirectories(site.scratch.disk.resolve("classes"));
        String own = Processor.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
        String classPath = Stream.concat(Stream.of(Path.of(URI.create(own))), libraries.stream())
                .map(Path::toString)
                .collect(Collectors.joining(":", "", ":" + System.getProperty("java.class.path")));
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-encoding", "UTF-8", "-cp", classPath, "-d", classes.toString()));
        sources.forEach(source -> arguments.add(source.toString()));
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        if (compiler.run(null, said, said, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalArgumentException("cannot compile the processor:\n"
                    + said.toString(UTF_8)
                            .replace(site.cargo.directory() + "/", "")
                            .strip());
        }
        return classes;
    }
}
