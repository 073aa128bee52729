package io.tarmill.exec.ship;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** A checksum of what lies on the class path of a user's class, and of all the classes that it uses. */
public final class ClassPathDigest {
    /** What runs the class is not followed: its upgrades make no result stale. */
    private static final Pattern PLATFORM = Pattern.compile("(io/tarmill|org/apache/(spark|hadoop)|scala)/.*");

    private static final int BYTES = 8;
    private static final int MAGIC_AND_VERSION = 8;

    private ClassPathDigest() {}

    /**
     * Empty if none of them is on the class path. Shipped classes are followed but not counted: a version covers their
     * files anyway, and two compilers may make different bytes of one source. None of the code is run.
     *
     * @param loader from {@link UserClasses#loader}
     */
    public static Optional<String> of(String className, ClassLoader loader) throws IOException {
        Deque<String> waiting = new ArrayDeque<>(List.of(className.replace('.', '/')));
        Set<String> seen = new HashSet<>(waiting);
        MessageDigest digest = DigestUtils.getSha256Digest();
        boolean found = false;
        while (!waiting.isEmpty()) {
            String file = waiting.remove() + ".class";
            URL onClassPath = loader.getParent().getResource(file);
            if (onClassPath != null && onClassPath.getProtocol().equals("jrt")) {
                continue;
            }
            try (InputStream in = loader.getResourceAsStream(file)) {
                byte[] bytes = in == null ? new byte[0] : in.readAllBytes();
                classesNamedIn(bytes).stream()
                        .filter(name -> !PLATFORM.matcher(name).matches() && seen.add(name))
                        .forEach(waiting::add);
                if (onClassPath != null) {
                    digest.update(bytes);
                    found = true;
                }
            }
        }
        return found ? Optional.of(HexFormat.of().formatHex(digest.digest(), 0, BYTES)) : Optional.empty();
    }

    /** Reads the constant pool, as section 4.4 of the JVM's specification lays it out. */
    private static List<String> classesNamedIn(byte[] classFile) {
        List<String> names = new ArrayList<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(classFile))) {
            in.skipNBytes(MAGIC_AND_VERSION);
            String[] texts = new String[in.readUnsignedShort()];
            List<Integer> classes = new ArrayList<>();
            int entry = 1;
            while (entry < texts.length) {
                int tag = in.readUnsignedByte();
                switch (tag) {
                    case 1 -> texts[entry] = in.readUTF();
                    case 7 -> classes.add(in.readUnsignedShort());
                    case 8, 16, 19, 20 -> in.skipNBytes(2);
                    case 15 -> in.skipNBytes(3);
                    case 5, 6 -> in.skipNBytes(8);
                    default -> in.skipNBytes(4);
                }
                entry += tag == 5 || tag == 6 ? 2 : 1;
            }
            classes.forEach(index -> names.add(texts[index].replaceFirst("^\\[+L(.*);", "$1")));
        } catch (IOException | IndexOutOfBoundsException damaged) {
            // Its bytes count all the same, and loading it will say what is wrong.
        }
        return names;
    }
}
