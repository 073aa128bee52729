import io.tarmill.Options;
import io.tarmill.Status;
import io.tarmill.Tarmill;
import io.tarmill.bzip2.ParallelBzip2InputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Counts the lines of each file in a .tar.bz2. The arguments are the archive and a workspace. */
public final class LineCounts {
    private LineCounts() {}

    public static void main(String[] args) throws IOException {
        int threads = Runtime.getRuntime().availableProcessors();
        try (InputStream tar = new ParallelBzip2InputStream(new FileInputStream(args[0]), threads)) {
            System.out.println("the tar has " + tar.transferTo(OutputStream.nullOutputStream()) + " bytes");
        }

        Tarmill tarmill = Tarmill.at(
                args[1], Options.none().with("stdin").with("stdout", "lines").program("wc", "-l"));
        Status status = tarmill.run(args[0]);
        System.out.println(status);

        String first = tarmill.ls().findFirst().orElseThrow().name();
        try (InputStream lines = tarmill.cat(first, "lines")) {
            System.out.println(first + ": " + new String(lines.readAllBytes(), StandardCharsets.UTF_8).strip());
        }
    }
}
