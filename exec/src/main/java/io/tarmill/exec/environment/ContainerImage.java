package io.tarmill.exec.environment;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.Environment;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.ThisHost;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * An image that is on this machine.
 *
 * @param location what the engine is given for it
 * @param digest the same on every machine that has the same image
 */
record ContainerImage(String location, String digest) {
    private static final Duration TO_FETCH = Duration.ofHours(2);
    private static final Duration TO_ANSWER = Duration.ofMinutes(5);

    /** Apptainer writes the time and the place of its own work into these. */
    private static final Pattern BUILD_NOTES = Pattern.compile("\\.singularity\\.d/(labels\\.json|Singularity)");

    /** For Podman and Docker, which keep images themselves. */
    static ContainerImage inEngine(String engine, String image, HostCommands host) throws IOException {
        String name = image.replaceFirst("^docker://", "");
        List<String> inspect = List.of(engine, "image", "inspect", "--format", "{{.Id}}", name);
        String id;
        try {
            id = host.output(engine, TO_ANSWER, inspect);
        } catch (MachineFault notYetHere) {
            host.output("fetching " + name, TO_FETCH, List.of(engine, "pull", "--quiet", name));
            id = host.output(engine, TO_ANSWER, inspect);
        }
        id = id.strip().replaceFirst("^sha256:", "");
        return new ContainerImage(id, "sha256:" + id);
    }

    /** For Apptainer and Singularity: a file or a folder, or what is fetched into the user's cache. */
    static synchronized ContainerImage asFile(String engine, String image, HostCommands host) throws IOException {
        Map<String, String> variables = host.variables();
        String home = variables.getOrDefault("HOME", System.getProperty("user.home"));
        Path cache = RawNames.resolve(
                host.folder(),
                Environment.text(variables.getOrDefault("XDG_CACHE_HOME", home + "/.cache")) + "/tarmill/images");
        if (image.startsWith("/")) {
            return new ContainerImage(image, rememberedDigest(RawNames.resolve(cache, image), cache));
        }
        String name = DigestUtils.sha256Hex(image).substring(0, 32);
        Path file = cache.resolve(name + ".sif");
        Path digest = cache.resolve(name + ".digest");
        try (FileChannel lock = FileChannel.open(
                        Files.createDirectories(cache).resolve(name + ".lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE);
                FileLock held = lock.lock()) {
            if (!Files.exists(file) || !Files.exists(digest)) {
                replace(digest, fetch(engine, image, file, host));
            }
            return new ContainerImage(RawNames.text(file), Files.readString(digest));
        } catch (FileSystemException e) {
            throw new MachineFault(
                    "cannot keep an image in " + cache + " (" + e + "). Name another folder in XDG_CACHE_HOME.", e);
        }
    }

    /** Each machine would make another file of a registry's layers, so the digest is that of what it holds. */
    private static String fetch(String engine, String image, Path file, HostCommands host) throws IOException {
        String address = image.matches("[a-z]+://.*|(docker|oci)-(archive|daemon):.*") ? image : "docker://" + image;
        Path tree = host.folder().resolve("image");
        Path made = file.resolveSibling(file.getFileName() + ".part");
        try {
            host.output(
                    "fetching " + image,
                    TO_FETCH,
                    List.of(engine, "--quiet", "build", "--fix-perms", "--sandbox", RawNames.text(tree), address));
            host.output(
                    "packing " + image,
                    TO_FETCH,
                    List.of(engine, "--quiet", "build", "--force", RawNames.text(made), RawNames.text(tree)));
            Files.move(made, file, StandardCopyOption.ATOMIC_MOVE);
            return digestOf(tree);
        } finally {
            FileTrees.removeQuietly(tree);
        }
    }

    /** An image is read again only if it has been touched. */
    private static String rememberedDigest(Path image, Path cache) throws IOException {
        if (!Files.exists(image)) {
            throw new MachineFault(
                    "there is no image " + image + " on " + ThisHost.NAME + ". It must be there on every machine.");
        }
        MessageDigest stamp = DigestUtils.getSha256Digest();
        for (Path path : contents(image.toRealPath())) {
            DigestUtils.updateDigest(
                    stamp,
                    path + " " + new TreeMap<>(Files.readAttributes(path, "unix:size,ino,ctime", NOFOLLOW_LINKS)));
        }
        Path known = cache.resolve(HexFormat.of().formatHex(stamp.digest(), 0, 16) + ".digest");
        if (Files.exists(known)) {
            return Files.readString(known);
        }
        String digest = Files.isDirectory(image) ? digestOf(image.toRealPath()) : "sha256:" + sha256(image);
        try {
            replace(known, digest);
        } catch (FileSystemException ignored) {
            // Without a cache, it is read again next time.
        }
        return digest;
    }

    /** A link leads to a place in the image, so none is followed. */
    private static String digestOf(Path tree) throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        for (Path path : contents(tree)) {
            String name = RawNames.text(tree.relativize(path));
            boolean counts = Files.isRegularFile(path, NOFOLLOW_LINKS)
                    && Files.isReadable(path)
                    && !BUILD_NOTES.matcher(name).matches();
            String content = Files.isSymbolicLink(path)
                    ? RawNames.text(Files.readSymbolicLink(path))
                    : counts ? Files.isExecutable(path) + sha256(path) : "";
            digest.update(RawNames.encode(name + "\0" + content + "\0"));
        }
        return "files:" + HexFormat.of().formatHex(digest.digest());
    }

    private static List<Path> contents(Path path) throws IOException {
        List<Path> all = new ArrayList<>(List.of(path));
        if (Files.isDirectory(path, NOFOLLOW_LINKS) && Files.isReadable(path)) {
            for (Path child : new TreeSet<>(FileTrees.list(path))) {
                all.addAll(contents(child));
            }
        }
        return all;
    }

    private static String sha256(Path file) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16)) {
            return DigestUtils.sha256Hex(in);
        }
    }

    private static void replace(Path file, String text) throws IOException {
        Path next = Files.createTempFile(Files.createDirectories(requireNonNull(file.getParent())), "next", "");
        Files.move(Files.writeString(next, text), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
