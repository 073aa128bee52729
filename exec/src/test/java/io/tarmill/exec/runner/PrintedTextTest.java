package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class PrintedTextTest {
    @Test
    void marksAreFoundWhereverTheStreamIsCut() throws IOException {
        String mark = PrintedText.newMark();
        String start = mark.substring(0, 5);
        byte[] stream = ("a" + mark + mark + start + start + "b" + start + mark).getBytes(UTF_8);
        for (int cut = 0; cut <= stream.length; cut++) {
            StringBuilder heard = new StringBuilder();
            PrintedText text = new PrintedText(mark, new PrintedText.Listener() {
                @Override
                public void text(byte[] bytes, int count) {
                    heard.append(new String(bytes, 0, count, UTF_8));
                }

                @Override
                public void mark() {
                    heard.append('|');
                }
            });
            text.accept(stream, cut);
            text.accept(Arrays.copyOfRange(stream, cut, stream.length), stream.length - cut);
            assertThat(heard).hasToString("a||" + start + start + "b" + start + "|");
        }
    }
}
