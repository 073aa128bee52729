import io.tarmill.exec.Processor;
import java.io.IOException;
import java.io.InputStream;

/** Counts the letters a to z of one file, in either case. */
public final class LetterCount implements Processor {
    // Each slot has its own instance, so a field needs no lock.
    private final byte[] buffer = new byte[1 << 16];

    @Override
    public void process(Context file) throws IOException {
        long[] counts = new long[256];
        try (InputStream in = file.open()) {
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                for (int i = 0; i < read; i++) {
                    counts[buffer[i] & 0xff]++;
                }
            }
        }
        StringBuilder lines = new StringBuilder();
        for (char letter = 'a'; letter <= 'z'; letter++) {
            long count = counts[letter] + counts[Character.toUpperCase(letter)];
            if (count > 0) {
                lines.append(letter).append(' ').append(count).append('\n');
            }
        }
        file.write("letters", lines.toString());
    }
}
