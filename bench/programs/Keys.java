import io.tarmill.exec.Processor;
import java.io.IOException;

/** Writes 20 keys for each file. Any 500,000 consecutive files give 10,000,000 different ones, in no useful order. */
public class Keys implements Processor {
    @Override
    public void process(Context file) throws IOException {
        String failing = System.getenv("FAIL_EVERY");
        if (failing != null && file.number() % Integer.parseInt(failing) == 0) {
            throw new IOException("told to fail");
        }
        StringBuilder lines = new StringBuilder();
        for (long i = 20 * file.number(); i < 20 * file.number() + 20; i++) {
            lines.append('k').append(i * 7_368_787 % 10_000_000).append(' ').append(i % 1000).append('\n');
        }
        file.write("keys", lines.toString());
    }
}
