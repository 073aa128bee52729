import io.tarmill.exec.Processor;
import java.io.IOException;

/** About the least that a processor can do. */
public class Size implements Processor {
    @Override
    public void process(Context file) throws IOException {
        file.write("size", "files 1\nbytes " + file.bytes().length + "\n");
    }
}
