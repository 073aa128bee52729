package io.tarmill.exec.runner;

import io.tarmill.exec.Processor;
import io.tarmill.exec.ship.ClassPathDigest;
import io.tarmill.exec.ship.UserClasses;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user's {@link Processor} class, loaded once from shipped jars, classes and sources, or the class path. */
final class ProcessorClass {
    private final LauncherContext shared;
    private final String name;
    private @Nullable ClassLoader loader;
    private @Nullable Constructor<? extends Processor> loaded;

    ProcessorClass(LauncherContext shared) {
        this.shared = shared;
        this.name = shared.program.recipe().words().get(0);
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

    /** What it takes from the class path. A machine that runs no files need not be able to compile it. */
    synchronized Map<String, String> software() throws IOException {
        try {
            return ClassPathDigest.of(name, loader())
                    .map(digest -> Map.of(name, "sha256:" + digest))
                    .orElse(Map.of());
        } catch (IllegalArgumentException notCompiled) {
            return Map.of();
        }
    }

    private ClassLoader loader() throws IOException {
        if (loader == null) {
            UserClasses classes = new UserClasses(Processor.class, List.of(name), shared.shipment.filesEndingIn(""))
                    .and(shared.shipment.directory(), shared.shipment.filesEndingIn(".java"));
            try {
                loader = classes.loader(shared.scratch.disk.resolve("classes"));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("cannot compile the processor:\n" + e.getMessage(), e);
            }
        }
        return loader;
    }
}
