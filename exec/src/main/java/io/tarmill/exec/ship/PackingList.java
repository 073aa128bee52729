package io.tarmill.exec.ship;

import io.tarmill.exec.os.Executables;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.program.MFunction;
import io.tarmill.exec.program.PathPattern;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Decides which of the user's files a program needs. */
final class PackingList {
    /** A file that nobody named is left behind above this size: it is more likely data than code. */
    private static final long LARGEST_UNNAMED = 16 << 20;

    /** Files and folders, by their normal path from the user's directory. */
    final SortedMap<String, Path> files = new TreeMap<>();

    final Map<String, Path> archives = new LinkedHashMap<>();
    final Path directory;

    /** The files that a word names, and that are not shipped since a pattern with a star may mean them. */
    final Set<String> leftBehind = new TreeSet<>();

    private final Set<String> outputs = new HashSet<>();
    private final List<PathPattern> written = new ArrayList<>();

    PackingList(Program program, List<String> named, List<String> archiveOptions, Path directory) throws IOException {
        this.directory = directory;
        program.recipe().outputs().forEach(output -> outputs.add(SlashPaths.tidy(output.pattern())));
        program.recipe().outputs().forEach(output -> written.add(PathPattern.forAnyFile(output.pattern())));
        program.checkpointing().patterns().forEach(pattern -> written.add(PathPattern.forAnyFile(pattern)));
        archiveOptions.forEach(this::addArchive);
        for (String name : named) {
            addNamed(name);
        }
        PythonImports python = new PythonImports(this);
        List<String> words = program.plainWords();
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            // A virtual environment's interpreter works only where it lies.
            if (isVirtualEnvironment(word)) {
                throw new IllegalArgumentException(word + " belongs to a virtual environment, which cannot be sent as"
                        + " one file. Give its absolute path, or pack the environment for --archives.");
            }
            for (String candidate : List.of(word, word.substring(word.indexOf('=') + 1))) {
                boolean isProgram = i == 0
                        || Executables.scriptIn(words.subList(i - 1, i + 1)).isPresent();
                if ((isProgram || !isWritten(candidate)) && addFile(candidate)) {
                    python.followScript(normal(candidate));
                }
            }
            if (i >= 2
                    && words.get(i - 1).equals("-m")
                    && words.stream().limit(i).anyMatch(w -> w.contains("python"))) {
                python.followModule("", word);
            }
        }
        String first = program.recipe().words().get(0);
        if (program.recipe().kind() == Recipe.Kind.PYTHON) {
            String module = first.substring(0, first.indexOf(':'));
            if (!module.endsWith(".py")) {
                python.followModule("", module);
            } else if (addFile(module)) {
                python.followScript(normal(module));
            }
        } else if (program.recipe().kind().isMFunction()) {
            MFunction function = MFunction.of(program.recipe());
            if (addFile(function.file())) {
                addMFiles(normal(function.folder()));
            }
        } else if (program.recipe().kind() == Recipe.Kind.PROCESSOR) {
            addClasses(first.replace('.', '/'));
        }
    }

    Path resolve(String relative) {
        return RawNames.resolve(directory, relative);
    }

    /** Adds a word if it is a relative path to a local file, and says whether it is. */
    boolean addFile(String word) {
        String path = normal(word);
        if (word.startsWith("/")
                || Placeholders.keysIn(word, false).stream().anyMatch(Placeholders::isBuiltIn)
                || isTaken(path)
                || !Files.isRegularFile(resolve(word))) {
            return false;
        }
        files.put(path, resolve(word));
        // For "a/../b" to lead anywhere, a must be there.
        for (int at = word.indexOf("/../"); at >= 0; at = word.indexOf("/../", at + 1)) {
            addFolderItself(normal(word.substring(0, at)));
        }
        return true;
    }

    /** Adds all below a folder, except caches, version control and workspaces. */
    void addTree(String path, Path folder, boolean named) throws IOException {
        addTree(path, folder, named, new HashSet<>());
    }

    private void addTree(String path, Path folder, boolean named, Set<Path> above) throws IOException {
        Path real = folder.toRealPath();
        if (!above.add(real)) {
            return;
        }
        addFolderItself(path);
        for (Path child : FileTrees.list(folder)) {
            String name = RawNames.text(child.getFileName());
            String below = SlashPaths.join(path, name);
            if (isTaken(below)
                    || name.equals("__pycache__")
                    || name.equals(".git")
                    || (!named && name.startsWith("."))) {
                continue;
            }
            if (Files.isDirectory(child)) {
                boolean foreign = !named && Files.exists(child.resolve("pyvenv.cfg"));
                if (!foreign && !Files.exists(child.resolve("tarmill.json"))) {
                    addTree(below, child, named, above);
                }
            } else if (Files.isRegularFile(child)
                    && (named || name.endsWith(".so") || Files.size(child) <= LARGEST_UNNAMED)) {
                files.put(below, child);
            }
        }
        above.remove(real);
    }

    private void addFolderItself(String path) {
        if (!path.isEmpty() && !SlashPaths.base(path).equals("..")) {
            files.put(path, directory);
        }
    }

    private void addNamed(String name) throws IOException {
        Path file = resolve(name);
        // An absolute path has no place of its own in the program's directory.
        String path = name.startsWith("/") ? SlashPaths.base(normal(name)) : normal(name);
        if (name.isEmpty() || !(Files.isDirectory(file) || Files.isRegularFile(file))) {
            throw new IllegalArgumentException("--files " + name + ": there is no such file or folder");
        }
        if (isTaken(path) || (name.startsWith("/") && files.containsKey(path))) {
            throw new IllegalArgumentException(
                    "--files " + name + ": an output, an archive or another file already has the path " + path);
        }
        if (Files.isDirectory(file)) {
            addTree(path, file, true);
        } else {
            files.put(path, file);
        }
    }

    private void addArchive(String option) {
        int hash = option.lastIndexOf('#');
        String file = hash < 0 ? option : option.substring(0, hash);
        String name = SlashPaths.tidy(hash < 0 ? SlashPaths.base(file) : option.substring(hash + 1));
        if (!Files.isRegularFile(resolve(file))) {
            throw new IllegalArgumentException("--archives " + option + ": there is no file " + file);
        }
        if (!SlashPaths.staysInside(name) || name.contains("/") || archives.put(name, resolve(file)) != null) {
            throw new IllegalArgumentException(
                    "--archives " + option + ": after # give a plain folder name of its own, as in env.tgz#env");
        }
    }

    /** Adds a class that lies below the user's directory, with the classes beside it, or else its source. */
    private void addClasses(String stem) throws IOException {
        if (!addFile(stem + ".class")) {
            addFile(stem + ".java");
            return;
        }
        String folder = SlashPaths.parent(stem);
        for (Path sibling : FileTrees.list(resolve(folder))) {
            String name = RawNames.text(sibling.getFileName());
            if (name.endsWith(".class")) {
                addFile(SlashPaths.join(folder, name));
            }
        }
    }

    /** Adds the functions in a folder, with those of its packages, classes and {@code private}. */
    private void addMFiles(String folder) throws IOException {
        for (Path child : FileTrees.list(resolve(folder))) {
            String name = RawNames.text(child.getFileName());
            if (name.matches("[^.].*\\.(m|p|oct|mex\\w*)")) {
                addFile(SlashPaths.join(folder, name));
            } else if (name.matches("private|[+@]\\w+") && Files.isDirectory(child)) {
                addMFiles(SlashPaths.join(folder, name));
            }
        }
    }

    /** Whether the program would write a file of that path, which is then most likely left from a run by hand. */
    private boolean isWritten(String word) {
        String path = normal(word);
        if (word.startsWith("/") || written.stream().noneMatch(pattern -> pattern.covers(path))) {
            return false;
        }
        if (!outputs.contains(path) && !files.containsKey(path) && Files.isRegularFile(resolve(word))) {
            leftBehind.add(path);
        }
        return true;
    }

    private boolean isVirtualEnvironment(String word) {
        return word.matches("[^/].*/bin/python[\\d.]*")
                && !isTaken(normal(word))
                && !files.containsKey(normal(word))
                && Files.exists(resolve(SlashPaths.parent(SlashPaths.parent(word)) + "/pyvenv.cfg"));
    }

    /** Whether the path is an output's (left from a run by hand, say) or lies in an archive. */
    private boolean isTaken(String path) {
        return outputs.contains(path) || archives.containsKey(path.split("/", 2)[0]);
    }

    /** The path with {@code ..} only at its start. */
    static String normal(String path) {
        Deque<String> parts = new ArrayDeque<>();
        for (String part : SlashPaths.tidy(path).split("/", -1)) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
                parts.removeLast();
            } else {
                parts.addLast(part);
            }
        }
        return String.join("/", parts);
    }
}
